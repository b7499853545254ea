package cmd

import (
	"context"

	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// ensured is what an order came to, and what its selection now comes to.
type ensured struct {
	install.Outcome
	*tools.Activation
}

// ensure installs what an order lacks, following its selection's lock, and gives its commands shims.
func (a *app) ensure(ctx context.Context, order install.Order) (result ensured, err error) {
	installer, err := a.installer()
	if err == nil && order.Lock == nil {
		order.Lock, err = a.lockedEntries(order.Selection)
	}
	if err != nil {
		return result, err
	}
	if result.Outcome, err = installer.Run(ctx, order); err != nil {
		return result, err
	}
	result.Activation = a.Activate(order.Selection)
	var chosen []versions.Installation
	for _, active := range result.Active {
		if active.PickedFor == "" {
			chosen = append(chosen, active.Installation)
		}
	}
	a.syncShims(chosen, nil)
	return result, nil
}

func selectedSpecs(s versions.Selection) (specs []versions.Spec) {
	for _, choice := range s.Choices {
		if choice.Version != versions.System {
			specs = append(specs, choice.Spec)
		}
	}
	return specs
}
