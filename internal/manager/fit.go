package manager

import (
	"context"
	"fmt"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/resolve"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// machineFit probes the GPUs and the driver, once.
func (m *Manager) machineFit(ctx context.Context) cuda.Fit {
	if m.graphics == nil {
		m.graphics = new(m.inventory().Host.ProbeGraphics(ctx, m.ws.World.List("PATH")))
	}
	return cuda.Fit{Graphics: *m.graphics}
}

// unfitness says in one line if what the toolkit builds will not simply run here, or returns nil.
func (m *Manager) unfitness(ctx context.Context, activation *resolve.Activation) error {
	toolkit, selected := activation.Playing(tools.Toolkit)
	if !selected {
		return nil
	}
	machine := m.machineFit(ctx)
	machine.Compat = activation.Compat
	if flaw := machine.Worst(toolkit.Version); flaw.Level >= cuda.Limited {
		return fmt.Errorf("%s; %s", flaw.Cause, flaw.Fix)
	}
	return nil
}

// checkCompat refuses --with compat where it would do no good. A project file may
// name it anywhere, since it serves other machines too.
func (m *Manager) checkCompat(ctx context.Context, selection versions.Selection, flags versions.Options) error {
	if !slices.Contains(flags.Components, cuda.CompatComponent) {
		return nil
	}
	choice := tools.Choice(tools.Toolkit, selection)
	if i, found, _ := m.inventory().Find(choice.Spec, nil); found {
		choice.Version = i.Version
	}
	if objection := m.machineFit(ctx).CompatObjection(choice.Version); objection != "" {
		return fault.WithHint(fmt.Errorf("compat is of no use here: %s", objection),
			"leave it out; `cuenv doctor` says what suits this machine")
	}
	return nil
}
