package cmd

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/manager"
	"cuenv/shellinit"
)

func envCommand(c *cli) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "env [SPEC...]",
		Short: "Print the environment of the selected versions, or of others",
		Example: `  eval "$(cuenv env)"             in a script or a batch job
  cuenv env 12.4 --format fish | source
  cuenv env --format dotenv > .env`,
		ValidArgsFunction: completeSpecs(c, false),
		RunE: func(command *cobra.Command, args []string) error {
			script, err := shellinit.FindFormat(format)
			if err != nil {
				return usage(err)
			}
			err = c.run(func(_ context.Context, m *manager.Manager, args []string) error {
				return printEnv(c, m, args, script)
			})(command, args)
			if err != nil { // eval does not see this command's status, and a script would go on with the wrong toolkit.
				fmt.Fprint(c.stdout, shellinit.Failure(format))
			}
			return err
		},
	}
	command.Flags().StringVar(&format, "format", "sh", "one of "+strings.Join(shellinit.FormatNames(), ", "))
	completeFlag(command, "format", shellinit.FormatNames())
	return command
}

func printEnv(c *cli, m *manager.Manager, args []string, script func([]shellinit.Update) string) error {
	specs, err := parseChoice(args)
	if err != nil {
		return err
	}
	updates, err := m.Env(specs)
	if err == nil {
		_, err = io.WriteString(c.stdout, script(updates))
	}
	return err
}
