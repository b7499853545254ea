package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
)

// hardLinkNote says why the total can be far less than the sizes above it.
const hardLinkNote = ", not counting files that another version or cache also holds"

func (a *app) pruneCommand() *cobra.Command {
	var dryRun bool
	c := &cobra.Command{
		Use:   "prune",
		Short: "Free the cache, and the versions that no known project uses",
		Long: `Remove downloads, and the installed versions that no known project uses. A project
is known once cuenv has run in it, if only through the hook or a shim. What is
selected here or globally, linked, shared, being installed or used by a running
program always stays. So does a version that cuenv cannot be sure of.`,
		Example: `  cuenv prune --dry-run
  cuenv prune --yes`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error { return a.prune(ctx, dryRun) }),
	}
	c.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "only show what would be removed")
	return c
}

func (a *app) prune(ctx context.Context, dryRun bool) error {
	if dryRun {
		waste, err := install.FindWaste(a.Workspace)
		if err == nil && a.showWaste(waste) {
			a.ui.Say("pruning would free %s%s", ui.Size(waste.Size()), hardLinkNote)
		}
		return err
	}
	installer, err := a.installer()
	if err != nil {
		return err
	}
	var waste install.Waste
	var size int64
	var found, agreed bool
	err = installer.Prune(ctx, a.Workspace, func(w install.Waste) bool {
		waste, size, found = w, w.Size(), a.showWaste(w)
		agreed = len(w.Versions) == 0 || a.yes || a.ui.Ask(ctx, "Remove these?", true)
		return agreed
	}, func() { a.syncShims(nil, waste.Versions) })
	switch {
	case err != nil || !found:
		return err
	case !agreed:
		return errors.New("nothing was removed")
	}
	a.ui.Say("freed %s%s", ui.Size(size), hardLinkNote)
	return nil
}

// showWaste lists what would go, and reports whether there is any.
func (a *app) showWaste(waste install.Waste) bool {
	for _, reason := range waste.Spared {
		a.ui.Say("keeping %s", reason)
	}
	for _, i := range waste.Versions {
		fmt.Fprintf(a.stdout, "%s (%s)\n", tools.Label(i), ui.Size(a.describe(i, false).Size))
	}
	for _, part := range waste.Cache {
		fmt.Fprintf(a.stdout, "cache %s (%s)\n", a.tilde(part.Dir), ui.Size(part.Size()))
	}
	found := len(waste.Versions)+len(waste.Cache) > 0
	if !found {
		a.ui.Say("there is nothing to prune")
	}
	return found
}
