package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/tools"
	"cuenv/internal/workspace"
)

func (a *app) whichCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "which COMMAND",
		Short: "Show the real program that a command runs here",
		Example: `  cuenv which nvcc
  cuenv which g++ --json`,
		Args: cobra.ExactArgs(1),
		RunE: a.run(func(_ context.Context, args []string) error { return a.which(args[0], asJSON) }),
	}
	for _, tool := range tools.All() {
		c.ValidArgs = append(c.ValidArgs, tool.Commands...)
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return c
}

type whichEntry struct {
	Command string `json:"command"`
	Path    string `json:"path"`
}

func (a *app) which(command string, asJSON bool) error {
	env, activation, err := a.enter(nil)
	if err != nil {
		return err
	}
	path, err := workspace.Which(command, env, activation)
	if err != nil {
		return fault.WithHint(errors.New(err.Error()), "%s", fault.Hint(err)) // 127 is for commands that were to be run.
	}
	if asJSON {
		return printJSON(a.stdout, whichEntry{Command: command, Path: path})
	}
	_, err = fmt.Fprintln(a.stdout, path)
	return err
}
