package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cuenv/internal/manager"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
)

type verifyOptions struct{ repair, json bool }

func verifyCommand(c *cli) *cobra.Command {
	var o verifyOptions
	command := &cobra.Command{
		Use:   "verify [SPEC...]",
		Short: "Check installed files against their checksums, and restore them",
		Long: `Check every file of the installed versions against the checksum that was recorded
when it was installed. With no SPEC, check your whole store. The status is 1 if
something is damaged. Files that you have added are listed, and never removed.`,
		Example: `  cuenv verify
  cuenv verify 12.4 --repair     fetch its packages again, and restore what differs`,
		ValidArgsFunction: completeSpecs(c, false),
		RunE: c.runInterruptible(func(ctx context.Context, m *manager.Manager, args []string) error {
			specs, err := parseSpecs(args)
			if err != nil {
				return err
			}
			result, err := m.Verify(ctx, manager.VerifyRequest{Specs: specs, Repair: o.repair})
			if err != nil {
				return err
			}
			if o.json {
				return errors.Join(printJSON(c.stdout, result.Trees), result.Failure)
			}
			for _, tree := range result.Trees {
				printVerified(c, tree)
			}
			if len(result.Trees) == 0 && result.Failure == nil {
				c.ui.Say("nothing is installed")
			}
			return result.Failure
		}),
	}
	command.Flags().BoolVar(&o.repair, "repair", false, "restore the files that are missing or changed")
	command.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return command
}

// shownFiles bounds the list for one tree, since a purge takes thousands.
const shownFiles = 10

func printVerified(c *cli, e manager.Verified) {
	verdict := fmt.Sprintf("all %d files are as installed", e.Files)
	switch {
	case e.Repaired:
		verdict = "repaired"
	case !e.Sound():
		verdict = "damaged"
	case !e.Hashed:
		verdict = "has its programs and its size; it was installed without checksums, so an edit would not show until it is reinstalled"
	}
	fmt.Fprintf(c.stdout, "%s: %s\n", tools.Label(e.Installation), verdict)
	var lines []string
	if e.LostBytes > 0 {
		lines = append(lines, fmt.Sprintf("%-10s %s; it was installed without checksums", "lost", ui.Size(e.LostBytes)))
	}
	for _, d := range e.Damage {
		lines = append(lines, fmt.Sprintf("%-10s %s", d.Flaw, d.Path))
	}
	for _, name := range e.Added {
		lines = append(lines, fmt.Sprintf("%-10s %s", "added", name))
	}
	if len(lines) > shownFiles {
		lines = append(lines[:shownFiles], fmt.Sprintf("and %d more, which --json lists", len(lines)-shownFiles))
	}
	for _, line := range lines {
		fmt.Fprintln(c.stdout, " ", line)
	}
}
