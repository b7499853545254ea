package install

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cuenv/internal/cache"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/internal/workspace"
	"cuenv/versions"
)

// Waste is what pruning would remove.
type Waste struct {
	Versions []versions.Installation
	Cache    []cache.Part
	// Spared says why something stays although no known project is seen to use it.
	Spared []string

	goneProjects []string
}

// Size returns the space that removing it all gives back.
func (w Waste) Size() int64 {
	var paths []string
	for _, part := range w.Cache {
		paths = append(paths, part.Paths...)
	}
	for _, i := range w.Versions {
		paths = append(paths, i.Path)
	}
	return fsutil.Freed(paths)
}

// FindWaste lists what can be shown to be unused. It changes nothing.
func FindWaste(w *workspace.Workspace) (Waste, error) {
	uses, err := w.Uses()
	if err != nil {
		return Waste{}, errors.Join(errors.New("nothing was pruned, because it is not known what this uses:"), err) //nolint:revive,staticcheck // The causes follow it.
	}
	if store.Staging(w.Store) { // Only where locks do nothing.
		return Waste{Spared: []string{"everything: an install is under way"}}, nil
	}
	waste := Waste{goneProjects: uses.Gone, Cache: cache.Dir(w.Config.Cache).Prunable()}
	if slices.ContainsFunc(w.Shared, func(s versions.Store) bool { return fsutil.Same(s.Root, w.Store.Root) }) {
		waste.Spared = []string{"every version: this store is among the shared ones, and its users' projects are not known"}
		return waste, nil
	}
	for _, tool := range tools.Names() {
		stored, err := w.Store.List(tool, versions.Latest)
		if err != nil {
			return Waste{}, err
		}
		for _, i := range stored {
			if i.Kind != versions.Installed || uses.Selected[i.Path] || len(uses.Projects[i.Path]) > 0 {
				continue
			}
			if reason := reasonToKeep(w.Store, i, uses); reason != "" {
				waste.Spared = append(waste.Spared, i.String()+": "+reason)
			} else {
				waste.Versions = append(waste.Versions, i)
			}
		}
	}
	return waste, nil
}

func reasonToKeep(s versions.Store, i versions.Installation, uses workspace.Uses) string {
	r, err := store.ReadReceipt(i)
	switch {
	case err != nil:
		return err.Error()
	case r.Size == 0:
		return "it was installed before cuenv kept track of projects; `cuenv uninstall` removes it"
	case uses.Doubts[i.Path] != "":
		return uses.Doubts[i.Path]
	case len(uses.Damaged) > 0:
		return uses.Damaged[0] + " is damaged, so a project may be unknown; `cuenv verify --repair` removes that file"
	}
	if user := store.User(s, i); user != "" {
		return user + " is using it"
	}
	return ""
}

// Prune waits until nothing is being installed, and removes what is waste then, if confirm agrees. For gone, see store.Remove.
func (in Installer) Prune(ctx context.Context, w *workspace.Workspace, confirm func(Waste) bool, gone func()) error {
	for _, lock := range []store.Lock{store.Pruning, store.Installing} {
		unlock, err := lock.Take(ctx, w.Store, in.UI)
		if err != nil {
			return err
		}
		defer unlock()
	}
	store.Tidy(w.Store)
	waste, err := FindWaste(w)
	if err != nil || !confirm(waste) {
		return err
	}
	// The question may have waited for a long time.
	if now, err := FindWaste(w); err != nil || slices.ContainsFunc(waste.Versions, func(i versions.Installation) bool { return !slices.Contains(now.Versions, i) }) {
		return cmp.Or(err, fault.WithHint(errors.New("nothing was removed, because one of these has come into use"), "run `cuenv prune` again"))
	}
	for _, part := range waste.Cache { // These go first, since that makes room on a full disk.
		err = errors.Join(err, part.Remove())
	}
	for _, project := range waste.goneProjects {
		err = errors.Join(err, store.ForgetProject(w.Store, project))
	}
	return errors.Join(err, cache.Dir(w.Config.Cache).ForgetTimes(), store.Remove(w.Store, waste.Versions, gone))
}
