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
func (a *app) ensure(ctx context.Context, order install.Order) (ensured, error) {
	outcome, activations, err := a.ensureAll(ctx, []install.Order{order})
	if err != nil {
		return ensured{}, err
	}
	return ensured{outcome, activations[0]}, nil
}

// ensureAll is ensure for orders that are met together or not at all.
func (a *app) ensureAll(ctx context.Context, orders []install.Order) (outcome install.Outcome, activations []*tools.Activation, err error) {
	installer, err := a.installer()
	for n := 0; n < len(orders) && err == nil; n++ {
		if orders[n].Lock == nil {
			orders[n].Lock, err = a.lockedEntries(orders[n].Selection)
		}
	}
	if err != nil {
		return outcome, nil, err
	}
	if outcome, err = installer.Run(ctx, orders...); err != nil {
		return outcome, nil, err
	}
	var chosen []versions.Installation
	for n, order := range orders {
		activations = append(activations, a.Activate(order.Selection))
		for _, active := range activations[n].Active {
			if active.PickedFor == "" {
				chosen = append(chosen, active.Installation)
			}
		}
	}
	a.syncShims(chosen, nil)
	return outcome, activations, nil
}

func selectedSpecs(s versions.Selection) (specs []versions.Spec) {
	for _, choice := range s.Choices {
		if choice.Version != versions.System {
			specs = append(specs, choice.Spec)
		}
	}
	return specs
}
