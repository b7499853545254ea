package install

import (
	"slices"

	"cuenv/internal/tools"
	"cuenv/versions"
)

// gap is something that an order asks for and the machine lacks.
type gap struct {
	tools.Need
	// base is the installed tree that only needs components, if that is the case.
	base *versions.Installation
	// exact is the spec that the user gave, if the gap comes from one.
	exact *versions.Spec
}

// gaps lists the selected tools that are missing, or else what those tools need.
func (in Installer) gaps(order Order) ([]gap, error) {
	var gaps []gap
	var present []versions.Installation
	for _, choice := range order.Selection.Choices {
		if choice.Version == versions.System {
			continue
		}
		i, missing, err := in.examine(order, choice)
		if err != nil {
			return nil, err
		}
		if missing != nil {
			gaps = append(gaps, *missing)
		} else {
			present = append(present, i)
		}
	}
	if len(gaps) > 0 {
		return gaps, nil
	}
	for _, i := range present {
		needs := tools.Named(i.Tool).Needs
		if needs == nil {
			continue
		}
		list, err := needs(in.Machine, order.Selection, i)
		if err != nil {
			return nil, err
		}
		for _, need := range list {
			gaps = append(gaps, gap{Need: need})
		}
	}
	return gaps, nil
}

func (in Installer) examine(order Order, choice versions.Choice) (versions.Installation, *gap, error) {
	missing := &gap{exact: &choice.Spec, Need: tools.Need{
		Tool:    choice.Tool,
		Accepts: func(v versions.Version) bool { return v.Matches(choice.Version) },
	}}
	i, found, err := in.Machine.Find(choice.Spec, func(i versions.Installation) bool {
		return i.Kind == versions.Installed || !order.OwnCopies || choice.Origin != versions.FromArgument
	})
	if err != nil || !found {
		return i, missing, err
	}
	if slices.Contains(in.Machine.Pending, i) {
		return i, nil, nil
	}
	lacking, err := tools.Lacks(i, order.Selection.Options)
	if err != nil || len(lacking) == 0 {
		return i, nil, err
	}
	if i.Kind == versions.Installed {
		missing.base = &i
	} else {
		missing.Reason = "the one at " + i.Path + " lacks " + lacking[0]
	}
	return i, missing, nil
}
