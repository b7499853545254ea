package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/store"
	"cuenv/internal/tools"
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
		builds, err := a.removable(spec)
		if builds == nil {
			builds = store.HalfRemoved(a.Store, spec)
		}
		if builds == nil {
			store.Tidy(a.Store)
			return err
		}
		for _, i := range builds {
			if i.Path == a.Store.DirOf(i) && !store.Owns(a.Store, i) {
				return store.NotOwned(i)
			}
			if !slices.Contains(doomed, i) {
				doomed = append(doomed, i)
			}
		}
	}
	if !a.confirmRemoval(ctx, doomed) {
		return errors.New("nothing was removed")
	}
	unlock, err := store.Installing.Take(ctx, a.Store, a.ui)
	if err != nil {
		return err
	}
	defer unlock()
	if err := store.Remove(a.Store, doomed, func() { a.syncShims(nil, doomed) }); err != nil {
		return err
	}
	for _, i := range doomed {
		if i.Kind == versions.Linked {
			a.ui.Say("forgot %s; %s is untouched", i, a.tilde(i.Path))
		} else {
			a.ui.Say("removed %s", tools.Label(i))
		}
	}
	return nil
}

// removable returns the one stored version that spec names: each of its builds, or else its link.
func (a *app) removable(spec versions.Spec) ([]versions.Installation, error) {
	matches, err := a.Store.List(spec.Tool, spec.Version)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, i := range matches {
		names = append(names, string(i.Version))
	}
	names = slices.Compact(names)
	for _, i := range matches {
		if i.Version == spec.Version || len(names) == 1 {
			return slices.DeleteFunc(matches, func(other versions.Installation) bool { return other.Version != i.Version || other.Kind != i.Kind }), nil
		}
	}
	if len(names) > 1 {
		return nil, fault.WithHint(fmt.Errorf("%s %s matches %s", spec.Tool, spec.Version, strings.Join(names, " and ")), "name one of them in full")
	}
	switch found, _ := a.All(spec); {
	case len(found) == 0:
		return nil, fault.WithHint(fmt.Errorf("%s %s is not installed", spec.Tool, spec.Version), "`cuenv list` shows what is")
	case found[0].Shared:
		return nil, fault.WithHint(fmt.Errorf("%s at %s belongs to a shared store", found[0], found[0].Path), "ask its owner, or take it out of CUENV_SHARED_ROOTS")
	default:
		return nil, fault.WithHint(fmt.Errorf("%s at %s is not cuenv's to remove", found[0], found[0].Path), "remove it the way that it was installed")
	}
}

// confirmRemoval says which known projects use what is doomed, and asks before deleting what is in use.
func (a *app) confirmRemoval(ctx context.Context, doomed []versions.Installation) bool {
	uses, _ := a.Uses() // A project that cannot be read is no reason to keep quiet about the others.
	for _, i := range doomed {
		question := ""
		if uses.Selected[i.Path] {
			question = tools.Label(i) + " is in use here. Remove it?"
		}
		if i.Kind == versions.Installed {
			if user := store.User(a.Store, i); user != "" {
				a.ui.Warn(fmt.Errorf("%s is using %s", user, tools.Label(i)))
				question = cmp.Or(question, "Remove it?")
			}
		}
		if projects := uses.Projects[i.Path]; len(projects) > 0 {
			for n, project := range projects {
				projects[n] = a.tilde(project)
			}
			a.ui.Warn(fmt.Errorf("%s is used by:\n  %s", tools.Label(i), strings.Join(projects, "\n  ")))
			question = cmp.Or(question, "Remove it?")
		}
		if question != "" && i.Kind == versions.Installed && !a.yes && !a.ui.Ask(ctx, question, true) {
			return false
		}
	}
	return true
}
