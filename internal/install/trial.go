package install

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/toolkit"
	"cuenv/internal/tools"
	"cuenv/internal/workspace"
	"cuenv/versions"
)

const trialLogLines = 20

// try builds a tool's trial from the staged trees, in the environment that the user will get.
func (in Installer) try(ctx context.Context, selection versions.Selection, t *transaction, tool string) error {
	trial := tools.Named(tool).Trial
	if trial == nil || tools.Named(tool).PerCUDA && selection.Choice(tools.CUDA).Version == versions.System {
		return nil
	}
	if !in.Machine.HasHostCompiler() {
		in.UI.Say("cl.exe is not on PATH, so %s was not compiled; `cuenv doctor` checks Visual Studio", trial.What)
		return nil
	}
	activation := in.Machine.Activate(selection)
	if err := activation.Err(); err != nil {
		return err
	}
	output, err := workspace.Build(ctx, trial, activation.Change.Apply(in.Machine.Env), activation, t.stage)
	if err == nil {
		in.UI.Say("compiled %s", trial.What)
		return nil
	}
	if _, noCompiler := errors.AsType[*workspace.NotFoundError](err); noCompiler && tools.Named(tool).Optional {
		in.UI.Say("there is no %s here to compile %s with", trial.Command, trial.What)
		return nil
	}
	for _, j := range t.jobs { // The stage will be gone by the time anyone reads this.
		output = strings.ReplaceAll(output, j.staged, in.final(j))
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	failure := fmt.Errorf("installed, but %s did not compile %s (%s: %w):\n  %s",
		activation.Summary(), trial.What, trial.Command, err, strings.Join(lines[:min(len(lines), trialLogLines)], "\n  "))
	hint := "if the errors are in system headers, pin an older compiler with `cuenv use gcc@VERSION`"
	if active, _ := activation.Using(tool); in.Machine.Host.Arch != "386" && toolkit.Home(active.Path).Is32Bit() {
		hint = "this toolkit is 32-bit, and needs the system's 32-bit libraries and a gcc that can build with -m32; the 64-bit installer needs neither"
	}
	return errors.Join(append(activation.Notices, fault.WithHint(failure, "%s", hint))...)
}
