package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"cuenv/internal/cuda"
	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/internal/workspace"
	"cuenv/versions"
)

func (a *app) runPair(ctx context.Context, here versions.Selection, pair []versions.Spec, command []string, quietStdout bool) matrixEntry {
	var words []string
	for _, spec := range pair {
		words = append(words, spec.Tool+string(spec.Version))
	}
	selection := here.With(pair...)
	e := matrixEntry{Label: strings.Join(words, "-"), CUDA: pair[0].Version, GCC: selection.Choice(tools.GCC).Version, Result: failed}
	a.ui.Say("== %s", e.Label)
	pair, err := a.settleLatest(ctx, here, pair)
	if selection = here.With(pair...); err == nil {
		e.Reason, err = a.preparePair(ctx, selection)
	}
	if e.Reason != "" {
		a.ui.Say("skipped: %s", e.Reason)
		e.Result = skipped
		return e
	}
	if err == nil {
		err = a.runUnder(ctx, selection, command, quietStdout, &e)
	}
	if err != nil {
		a.ui.Warn(err)
		e.Reason, _, _ = strings.Cut(ui.HideSecrets(err.Error()), "\n")
	}
	return e
}

// preparePair installs what a run needs, unless nvcc would reject the pair; then it says why.
func (a *app) preparePair(ctx context.Context, selection versions.Selection) (rejection string, err error) {
	if rejection = a.rejection(selection); rejection != "" {
		return rejection, nil
	}
	outcome, err := a.ensure(ctx, install.Order{Selection: selection})
	if outcome.Trial != nil {
		a.ui.Warn(outcome.Trial)
	}
	if mismatch, ok := errors.AsType[tools.RejectedPinError](err); ok {
		return mismatch.Error(), nil
	}
	return "", err
}

// rejection judges a pair before anything is downloaded for it.
func (a *app) rejection(selection versions.Selection) string {
	toolkit, found, _ := a.Chosen(selection, tools.CUDA) // Installing reports a failure.
	if !found {
		toolkit = versions.Installation{Tool: tools.CUDA, Version: selection.Choice(tools.CUDA).Version, Kind: versions.Installed}
	}
	gcc := selection.Choice(tools.GCC)
	if gcc.Origin == versions.FromSystem || !strings.Contains(string(toolkit.Version), ".") {
		return ""
	}
	if system, err := a.Prober.Default(a.Env.List("PATH")); gcc.Version == versions.System && err == nil {
		gcc.Version = system.Version
	}
	if accepts, _ := a.GCCFor(toolkit); gcc.Version != versions.System && !cuda.AtMost(gcc.Version, accepts.Max) {
		return fmt.Sprintf("%s accepts gcc up to %s", toolkit, accepts.Max)
	}
	return ""
}

func (a *app) runUnder(ctx context.Context, selection versions.Selection, command []string, quietStdout bool, e *matrixEntry) error {
	env, activation, err := a.Enter(selection)
	if err != nil {
		return err
	}
	toolkit, _ := activation.Using(tools.CUDA)
	gcc, _ := activation.Using(tools.GCC)
	e.CUDA, e.GCC = cmp.Or(toolkit.Version, e.CUDA), cmp.Or(gcc.Version, e.GCC)
	program, err := workspace.Which(command[0], env, activation)
	if err != nil {
		return err
	}
	env.Set(labelVariable, e.Label)
	delete(env, hookedVariable)
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env.Pairs(), a.stdin, a.stdout, a.stderr
	if quietStdout {
		cmd.Stdout = a.stderr
	}
	workspace.Prepare(cmd)
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	e.Status, e.Seconds = new(cmd.ProcessState.ExitCode()), time.Since(start).Round(time.Millisecond).Seconds()
	if cmd.ProcessState.Success() {
		e.Result = passed
	} else {
		e.Reason = cmd.ProcessState.String()
	}
	return nil
}
