package cmd

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"cuenv/internal/manager"
	"cuenv/internal/ui"
	"cuenv/internal/workspace"
	"cuenv/shellinit"
)

// cli is the process that a command runs in.
type cli struct {
	argv0          string
	env            shellinit.Environ
	stdin          io.Reader
	stdout, stderr io.Writer
	ui             *ui.UI
	yes            bool
}

// shellVariable is set by the hook's cuenv function when it will evaluate stdout.
const shellVariable = "_CUENV_SHELL"

func (c *cli) hooked() bool { return c.env[manager.HookedVariable] != "" || c.env[shellVariable] != "" }

func (c *cli) open() (*manager.Manager, error) {
	return manager.Open(c.env, workspace.WorkingDir(c.env), c.ui, manager.Options{Argv0: c.argv0, Yes: c.yes, Hooked: c.hooked()})
}

type action func(ctx context.Context, m *manager.Manager, args []string) error

// run opens the manager for a command.
func (c *cli) run(act action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		m, err := c.open()
		if err != nil {
			return err
		}
		return act(command.Context(), m, args)
	}
}

// runInterruptible is run for a command that has to clean up, so a signal only ends its context.
// A signal that is ignored, as under nohup, stays ignored.
func (c *cli) runInterruptible(act action) func(*cobra.Command, []string) error {
	return c.run(func(ctx context.Context, m *manager.Manager, args []string) error {
		signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
		ctx, stop := signal.NotifyContext(ctx, append(signals, syscall.SIGTERM)...)
		defer stop()
		return act(ctx, m, args)
	})
}
