package cmd

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"cuenv/internal/host"
	"cuenv/internal/install"
	"cuenv/internal/store"
	"cuenv/internal/ui"
	"cuenv/internal/workspace"
	"cuenv/shellinit"
)

// app is what every command is handed.
type app struct {
	*workspace.Workspace // set once a command runs
	argv0                string
	env                  shellinit.Environ
	graphics             *host.Graphics // once probed
	// installer is made once, since its sources remember what they have listed.
	installer func() (install.Installer, error)
	stdin     io.Reader
	stdout    io.Writer
	stderr    io.Writer
	ui        *ui.UI
	yes       bool
}

func (a *app) open() (err error) {
	a.Workspace, err = workspace.Open(a.env)
	a.installer = sync.OnceValues(func() (install.Installer, error) { return a.newInstaller(a.Machine) })
	return err
}

// run opens the workspace for a command.
func (a *app) run(command func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		if err := a.open(); err != nil {
			return err
		}
		return command(c.Context(), args)
	}
}

// interruptible returns a context that ends on a signal, so that an install can clean up.
// A signal that is ignored, as under nohup, stays ignored.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	return signal.NotifyContext(ctx, append(signals, syscall.SIGTERM)...)
}

// beginInstall readies a command that installs versions and then relies on them: it can be interrupted, and pruning waits for it.
func (a *app) beginInstall(ctx context.Context) (_ context.Context, done func(), err error) {
	if _, err := a.installer(); err != nil {
		return nil, nil, err
	}
	ctx, stop := interruptible(ctx)
	release, err := store.Relying.Take(ctx, a.Store, a.ui)
	if err != nil {
		stop()
		return nil, nil, err
	}
	return ctx, func() { release(); stop() }, nil
}
