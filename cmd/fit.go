package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/internal/source/conda"
	"cuenv/internal/source/redist"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// machineFit probes the GPUs and the driver, once.
func (a *app) machineFit(ctx context.Context) cuda.Fit {
	if a.graphics == nil {
		a.graphics = new(a.Host.ProbeGraphics(ctx, a.Env.List("PATH")))
	}
	return cuda.Fit{Graphics: *a.graphics}
}

// settleLatest turns "latest" into a number, so that a project does not drift.
func (a *app) settleLatest(ctx context.Context, beneath versions.Selection, specs []versions.Spec) (_ []versions.Spec, err error) {
	for _, tool := range tools.Names() { // The toolkit first: a library's newest depends on it.
		for i, spec := range specs {
			if spec.Tool == tool && spec.Version == versions.Latest {
				if specs[i].Version, err = a.latest(ctx, tool, a.buildOf(tool, beneath.With(specs...))); err != nil {
					return nil, err
				}
			}
		}
	}
	return specs, nil
}

// buildOf returns the CUDA that a library has to be built for under a selection, or "" for any.
func (a *app) buildOf(tool string, s versions.Selection) versions.Version {
	if !tools.Named(tool).PerCUDA {
		return ""
	}
	return a.BuildFor(s)
}

// latest returns the newest series that can be had and, for a toolkit, runs best here. Sources count in their order.
func (a *app) latest(ctx context.Context, tool string, forCUDA versions.Version) (versions.Version, error) {
	installer, err := a.installer()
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
	if tool != tools.CUDA {
		return tools.Named(tool).Series(newest), nil
	}
	var candidates []versions.Version
	for _, offer := range offers {
		candidates = append(candidates, offer.Version)
	}
	machine := a.machineFit(ctx)
	best := cmp.Or(machine.Best(candidates), newest).Truncate(2)
	if !newest.Matches(best) {
		a.ui.Say("taking cuda %s, not %s: %s", best, newest.Truncate(2), cmp.Or(machine.Worst(newest).Cause, "that is newer than the driver"))
	}
	return best, nil
}

// specFor returns the toolkit that a Python framework was built with.
func (a *app) specFor(framework string) (string, error) {
	if name := strings.ToLower(framework); name != "torch" && name != "pytorch" {
		return "", usage(fault.WithHint(fmt.Errorf("--for does not know %q", framework), "it takes torch"))
	}
	python := host.PythonInUse(a.Env.Get)
	switch version, installed := python.TorchCUDA(); {
	case !installed:
		return "", fault.WithHint(fmt.Errorf("there is no PyTorch in %s", cmp.Or(python.Prefix, "any active Python environment")), "activate the environment that has it")
	case version == "":
		return "", fault.WithHint(fmt.Errorf("the PyTorch in %s was built without CUDA", python.Prefix), "install a CUDA build of it")
	default:
		a.ui.Say("the PyTorch in %s was built with CUDA %s", a.tilde(python.Prefix), version)
		return string(version), nil
	}
}

// warnIfUnfit says in one line if what the toolkit builds will not simply run here.
func (a *app) warnIfUnfit(ctx context.Context, activation *tools.Activation) {
	toolkit, selected := activation.Using(tools.CUDA)
	if !selected {
		return
	}
	machine := a.machineFit(ctx)
	machine.Compat = activation.Compat
	if flaw := machine.Worst(toolkit.Version); flaw.Level >= cuda.Limited {
		a.ui.Warn(fmt.Errorf("%s; %s", flaw.Cause, flaw.Fix))
	}
}

// checkCompat refuses --with compat where it would do no good. A project file may
// name it anywhere, since it serves other machines too.
func (a *app) checkCompat(ctx context.Context, selection versions.Selection, flags versions.Options) error {
	if !slices.Contains(flags.Components, cuda.CompatComponent) {
		return nil
	}
	choice := selection.Choice(tools.CUDA)
	if i, found, _ := a.Find(choice.Spec, nil); found {
		choice.Version = i.Version
	}
	if objection := a.machineFit(ctx).CompatObjection(choice.Version); objection != "" {
		return fault.WithHint(fmt.Errorf("compat is of no use here: %s", objection), "leave it out; `cuenv doctor` says what suits this machine")
	}
	return nil
}
