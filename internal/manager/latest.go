package manager

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cuenv/internal/source/conda"
	"cuenv/internal/source/redist"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// settleLatest turns "latest" into a number, so that a project does not drift.
func (m *Manager) settleLatest(ctx context.Context, beneath versions.Selection, specs []versions.Spec) (_ []versions.Spec, err error) {
	specs = slices.Clone(specs)
	for _, tool := range tools.Names() { // The toolkit first: a library's newest depends on it.
		for i, spec := range specs {
			if spec.Tool == tool && spec.Version == versions.Latest {
				if specs[i].Version, err = m.latest(ctx, tool, m.buildOf(tool, beneath.With(specs...))); err != nil {
					return nil, err
				}
			}
		}
	}
	return specs, nil
}

// buildOf returns the CUDA that a library has to be built for under a selection, or "" for any.
func (m *Manager) buildOf(tool string, s versions.Selection) versions.Version {
	if !tools.Is(tool, tools.Library) {
		return ""
	}
	return m.inventory().BuildFor(s)
}

// latest returns the newest series that can be had and, for a toolkit, runs best here. Sources count in their order.
func (m *Manager) latest(ctx context.Context, tool string, forCUDA versions.Version) (versions.Version, error) {
	installer, err := m.installer()
	if err != nil {
		return "", err
	}
	offers, failures := installer.Offers(ctx, tool, forCUDA)
	if len(offers) == 0 {
		return versions.Latest, errors.Join(failures...)
	}
	// The sources other than these two hold only old versions.
	if len(failures) > 0 && !slices.Contains([]string{conda.Name, redist.Name}, offers[0].Source.Name()) {
		return "", errors.Join(failures...)
	}
	newest := offers[0].Version
	if !tools.Is(tool, tools.Toolkit) {
		return tools.Named(tool).Series(newest), nil
	}
	var candidates []versions.Version
	for _, offer := range offers {
		candidates = append(candidates, offer.Version)
	}
	machine := m.machineFit(ctx)
	best := cmp.Or(machine.Best(candidates), newest).Truncate(2)
	if !newest.Matches(best) {
		m.ui.Say("taking cuda %s, not %s: %s", best, newest.Truncate(2), cmp.Or(machine.Worst(newest).Cause, "that is newer than the driver"))
	}
	return best, nil
}
