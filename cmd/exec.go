package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cuenv/internal/tools"
	"cuenv/internal/workspace"
	"cuenv/shellinit"
)

func (a *app) execCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "exec [SPEC...] -- COMMAND [ARG...]",
		Short: "Run one command with the selected versions, or with others",
		Example: `  cuenv exec -- make                  needs no shell hook
  cuenv exec 13.0 gcc@14 -- nvcc a.cu`,
		Args: func(c *cobra.Command, args []string) error {
			if dash := c.ArgsLenAtDash(); dash < 0 || dash == len(args) {
				return errors.New("exec needs a command after --, as in `cuenv exec 12.4 -- make`")
			}
			return nil
		},
		ValidArgsFunction: orFiles(a.completeSpecs(false)),
	}
	c.RunE = a.run(func(_ context.Context, args []string) error {
		return a.exec(args[:c.ArgsLenAtDash()], args[c.ArgsLenAtDash():])
	})
	return c
}

func (a *app) exec(specArgs, command []string) error {
	env, activation, err := a.enter(specArgs)
	if err != nil {
		return err
	}
	program, err := workspace.Which(command[0], env, activation)
	if err != nil {
		return err
	}
	delete(env, hookedVariable)
	a.HoldTrees(activation)
	return workspace.Become(program, command[1:], env)
}

// enter returns the environment here, with the specs of args on top. Notices
// are shown unless the hook has shown them for this very selection.
func (a *app) enter(args []string) (shellinit.Environ, *tools.Activation, error) {
	specs, err := parseSpecs(args, false)
	if err != nil {
		return nil, nil, err
	}
	selection, err := a.Select(specs...)
	if err != nil {
		return nil, nil, err
	}
	env, activation, err := a.Enter(selection)
	if err == nil && !activation.Change.InEffect(a.env) {
		a.showNotices(activation)
	}
	return env, activation, err
}
