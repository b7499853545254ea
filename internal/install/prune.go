package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/files"
	"cuenv/internal/projects"
	"cuenv/internal/receipt"
	"cuenv/internal/scratch"
	"cuenv/internal/tools"
	"cuenv/internal/workspace"
	"cuenv/versions"
)

// cacheParts are named one by one, because the user may have pointed CUENV_CACHE at a directory with other files in it.
var cacheParts = []string{"downloads", "conda", "micromamba"}

// Waste is what pruning would remove.
type Waste struct {
	Versions []versions.Installation
	// Cache lists directories of downloads.
	Cache []string
	// Spared says why something stays although no known project uses it.
	Spared []string

	goneProjects []string
}

// Size returns the space that removing it all gives back.
func (w Waste) Size() int64 {
	paths := slices.Clone(w.Cache)
	for _, i := range w.Versions {
		paths = append(paths, i.Path)
	}
	return files.Freed(paths)
}

// FindWaste lists what nobody is known to use. It changes nothing.
func FindWaste(w *workspace.Workspace) (Waste, error) {
	uses, err := w.Uses()
	if err != nil {
		return Waste{}, errors.Join(errors.New("nothing was pruned, because it is not known what this uses:"), err) //nolint:revive,staticcheck // The causes follow it.
	}
	waste := Waste{goneProjects: uses.Gone}
	if scratch.InUse(stagingDir(w.Store)) { // Only where locks do nothing.
		return Waste{Spared: []string{"everything: an install is under way"}}, nil
	}
	for _, part := range cacheParts {
		if dir := filepath.Join(w.Config.Cache, part); files.Exists(dir) {
			waste.Cache = append(waste.Cache, dir)
		}
	}
	if slices.ContainsFunc(w.Shared, func(s versions.Store) bool { return files.Same(s.Root, w.Store.Root) }) {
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
			if r, err := receipt.Read(i); err != nil {
				waste.Spared = append(waste.Spared, fmt.Sprintf("%s: %v", i, err))
			} else if r.Size == 0 {
				waste.Spared = append(waste.Spared, i.String()+": it was installed before cuenv kept track of projects; `cuenv uninstall` removes it")
			} else {
				waste.Versions = append(waste.Versions, i)
			}
		}
	}
	return waste, nil
}

// Prune waits until nothing is being installed, and removes what is waste then, if confirm agrees. For gone, see Remove.
func (in Installer) Prune(ctx context.Context, w *workspace.Workspace, confirm func(Waste) bool, gone func()) error {
	for _, name := range []string{holdLock, installLock} {
		unlock, err := in.lock(ctx, name)
		if err != nil {
			return err
		}
		defer unlock()
	}
	waste, err := FindWaste(w)
	if err != nil || !confirm(waste) {
		return err
	}
	if err := in.remove(waste.Versions, gone); err != nil {
		return err
	}
	for _, project := range waste.goneProjects {
		err = errors.Join(err, projects.Forget(w.Store, project))
	}
	for _, dir := range waste.Cache {
		err = errors.Join(err, discard(dir, filepath.Join(w.Config.Cache, "scratch")))
	}
	return err
}

// discard moves dir away before deleting it: micromamba would trust half of an unpacked package.
func discard(dir, scratchDir string) error {
	bin, err := scratch.New(scratchDir)
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(dir, filepath.Join(bin, "removed")), scratch.Remove(bin))
}
