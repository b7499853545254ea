package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cuenv/internal/manager"
	"cuenv/internal/proc"
)

func execCommand(c *cli) *cobra.Command {
	command := &cobra.Command{
		Use:   "exec [SPEC...] -- COMMAND [ARG...]",
		Short: "Run one command with the selected versions, or with others",
		Example: `  cuenv exec -- make                  needs no shell hook
  cuenv exec 13.0 gcc@14 -- nvcc a.cu`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash < 0 || dash == len(args) {
				return errors.New("exec needs a command after --, as in `cuenv exec 12.4 -- make`")
			}
			return nil
		},
		ValidArgsFunction: orFiles(completeSpecs(c, false)),
	}
	command.RunE = c.run(func(_ context.Context, m *manager.Manager, args []string) error {
		dash := command.ArgsLenAtDash()
		specs, err := parseChoice(args[:dash])
		if err != nil {
			return err
		}
		launch, err := m.Exec(specs, args[dash])
		if err != nil {
			return err
		}
		return proc.Become(launch.Program, args[dash+1:], launch.Env)
	})
	return command
}
