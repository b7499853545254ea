package cmd

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/shellinit"
)

func (a *app) envCommand() *cobra.Command {
	var format string
	c := &cobra.Command{
		Use:   "env [SPEC...]",
		Short: "Print the environment of the selected versions, or of others",
		Example: `  eval "$(cuenv env)"             in a script or a batch job
  cuenv env 12.4 --format fish | source
  cuenv env --format dotenv > .env`,
		ValidArgsFunction: a.completeSpecs(false),
		RunE:              a.run(func(_ context.Context, args []string) error { return a.printEnv(args, format) }),
	}
	c.Flags().StringVar(&format, "format", "sh", "one of "+strings.Join(shellinit.FormatNames(), ", "))
	completeFlag(c, "format", shellinit.FormatNames())
	return c
}

func (a *app) printEnv(args []string, formatName string) error {
	format, err := shellinit.FindFormat(formatName)
	if err != nil {
		return usage(err)
	}
	env, activation, err := a.enter(args)
	if err != nil {
		return err
	}
	// All of the change, even what a hook has applied already: the output may be used elsewhere.
	names := activation.Change.Names()
	if len(names) > 0 {
		names = append(names, shellinit.JournalVariable)
	}
	_, err = io.WriteString(a.stdout, format(a.env.Updates(env, names...)))
	return err
}
