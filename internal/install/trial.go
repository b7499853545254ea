package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cuenv/internal/fault"
	"cuenv/internal/tools"
	"cuenv/internal/workspace"
	"cuenv/versions"
)

const (
	trialTimeLimit = 5 * time.Minute
	trialLogLines  = 20
)

// try builds the first selected tool's trial from the staged trees, in the
// environment that the user will get. A kernel tries the toolkit and its gcc at once.
func (in Installer) try(ctx context.Context, selection versions.Selection, jobs []*job, stage string) error {
	if len(jobs) == 0 {
		return nil
	}
	activation := in.Machine.Activate(selection)
	at := slices.IndexFunc(activation.Active, func(a tools.Active) bool { return tools.Named(a.Tool).Trial != nil })
	if err := activation.Err(); err != nil || at < 0 {
		return err
	}
	trial := tools.Named(activation.Active[at].Tool).Trial
	output, err := in.compile(ctx, trial, activation, stage)
	if err == nil {
		in.UI.Say("compiled %s", trial.What)
		return nil
	}
	for _, j := range jobs { // The stage will be gone by the time anyone reads this.
		output = strings.ReplaceAll(output, j.staged, in.Machine.Store.Dir(j.Tool, j.receipt.Version))
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	failure := fmt.Errorf("installed, but %s did not compile %s (%s: %w):\n  %s",
		activation.Summary(), trial.What, trial.Command, err, strings.Join(lines[:min(len(lines), trialLogLines)], "\n  "))
	return errors.Join(append(activation.Notices,
		fault.WithHint(failure, "if the errors are in system headers, pin an older compiler with `cuenv use gcc@VERSION`"))...)
}

func (in Installer) compile(ctx context.Context, trial *tools.Trial, activation *tools.Activation, dir string) (string, error) {
	if err := os.WriteFile(filepath.Join(dir, trial.File), []byte(trial.Source), 0o600); err != nil {
		return "", err
	}
	env := activation.Change.Apply(in.Machine.Env)
	env["TMPDIR"] = "." // /tmp may be small, and nvcc does not quote this path everywhere.
	program, err := workspace.Which(trial.Command, env, activation)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, trialTimeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, trial.File, "-o", "trial")
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env.Pairs(), time.Second
	output, err := cmd.CombinedOutput()
	return string(output), err
}
