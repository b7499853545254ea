package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/versions"
)

func (a *app) uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall SPEC...",
		Short: "Remove installed versions, or forget linked ones",
		Example: `  cuenv uninstall 12.4
  cuenv uninstall 12.9.0 gcc@11`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeSpecs(false),
		RunE:              a.run(a.uninstall),
	}
}

func (a *app) uninstall(ctx context.Context, args []string) error {
	specs, err := parseSpecs(args, true)
	if err != nil {
		return err
	}
	var doomed []versions.Installation
	for _, spec := range specs { // All are checked first, so that a typo removes nothing.
		i, err := a.removable(spec)
		if err != nil {
			return err
		}
		if !slices.Contains(doomed, i) {
			doomed = append(doomed, i)
		}
	}
	if !a.confirmRemoval(ctx, doomed) {
		return errors.New("nothing was removed")
	}
	installer, err := a.installer()
	if err != nil {
		return err
	}
	defer a.syncShims(nil, doomed)
	for _, i := range doomed {
		if err := installer.Remove(ctx, i); err != nil {
			return err
		}
		if i.Kind == versions.Linked {
			a.ui.Say("forgot %s; %s is untouched", i, a.tilde(i.Path))
		} else {
			a.ui.Say("removed %s", i)
		}
	}
	return nil
}

// removable returns the one stored version that spec names.
func (a *app) removable(spec versions.Spec) (versions.Installation, error) {
	matches, err := a.Stored(spec)
	if err != nil {
		return versions.Installation{}, err
	}
	var names []string
	for _, i := range matches {
		if i.Version == spec.Version || len(matches) == 1 {
			return i, nil
		}
		names = append(names, string(i.Version))
	}
	if len(matches) > 1 {
		return versions.Installation{}, fault.WithHint(fmt.Errorf("%s %s matches %s", spec.Tool, spec.Version, strings.Join(names, " and ")), "name one of them in full")
	}
	if found := a.Discovered(spec); len(found) > 0 {
		return versions.Installation{}, fault.WithHint(fmt.Errorf("%s at %s is not cuenv's to remove", found[0], found[0].Path), "remove it the way that it was installed")
	}
	return versions.Installation{}, fault.WithHint(fmt.Errorf("%s %s is not installed", spec.Tool, spec.Version), "`cuenv list` shows what is")
}

// confirmRemoval asks before deleting what is in use here.
func (a *app) confirmRemoval(ctx context.Context, doomed []versions.Installation) bool {
	here, err := a.Select()
	if a.yes || err != nil {
		return true
	}
	for _, active := range a.Activate(here).Active {
		if active.Kind == versions.Installed && slices.Contains(doomed, active.Installation) && !a.ui.Ask(ctx, active.String()+" is in use here. Remove it?", true) {
			return false
		}
	}
	return true
}
