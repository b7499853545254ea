package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cuenv/internal/fsutil"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Uses says who uses what.
type Uses struct {
	// Projects lists, by an installation's path, the known projects that use it.
	Projects map[string][]string
	// Selected holds the paths that the global choice, or this directory and its variables, select.
	Selected map[string]bool
	// Doubts says, by path, why an installation may be in use although that cannot be seen from here.
	Doubts map[string]string
	// Gone lists known projects that have no project file any more.
	Gone []string
	// Damaged lists the records of projects that cannot be read.
	Damaged []string
}

// Uses looks at every known project. After an error some uses may be missing.
func (w *Workspace) Uses() (Uses, error) {
	known, damaged, err := store.Projects(w.Store)
	uses := Uses{Projects: map[string][]string{}, Selected: map[string]bool{}, Doubts: map[string]string{}, Damaged: damaged}
	failures := []error{err}
	for _, tool := range tools.Names() { // With a store out of sight, nobody can say what a project selects.
		if _, err := w.Stored(versions.Spec{Tool: tool, Version: versions.Latest}); err != nil {
			failures = append(failures, err)
			break
		}
	}
	filesOnly := w.Selector()
	filesOnly.Getenv = nil
	for _, project := range known {
		switch {
		case project.HasFile():
			paths, err := w.usedIn(filesOnly, project.Dir, project.Uses)
			for _, path := range paths {
				uses.Projects[path] = append(uses.Projects[path], project.Dir)
			}
			failures = append(failures, err)
		case project.Unmounted():
			for _, use := range project.Uses {
				uses.Doubts[filepath.Join(w.Store.Root, use.Tree)] = fmt.Sprintf("%s used it, and %s is not mounted here", project.Dir, project.Mount)
			}
		default:
			uses.Gone = append(uses.Gone, project.Dir)
		}
	}
	global, globalErr := w.usedIn(filesOnly, "", nil)
	here, hereErr := w.usedIn(w.Selector(), w.Dir, nil)
	beneath, _ := w.usedIn(filesOnly, w.Dir, nil) // The call above has already reported any error.
	for _, path := range slices.Concat(global, here, beneath) {
		uses.Selected[path] = true
	}
	return uses, cmp.Or(errors.Join(failures...), globalErr, hereErr)
}

// usedIn returns the paths that a directory uses: in this shell, in one with no special settings, and wherever it was noted.
func (w *Workspace) usedIn(selector versions.Selector, dir string, noted []store.TreeUse) (paths []string, err error) {
	selection, err := selector.Select(dir)
	if err != nil {
		return nil, err
	}
	selection = w.Narrow(selection)
	plain := &tools.Machine{Store: w.Store, Host: w.Host, Prober: w.Prober, Env: shellinit.Environ{"PATH": w.Host.Path("/usr/bin")}}
	for _, m := range []*tools.Machine{w.Machine, plain} {
		for _, i := range m.InUse(selection) {
			paths = append(paths, i.Path)
			for _, use := range noted {
				if i.Tool == tools.CUDA && use.For == i.Version {
					paths = append(paths, filepath.Join(w.Store.Root, use.Tree))
				}
			}
		}
	}
	// Another machine that shares this store may need the locked gcc.
	if locked := selection.LockedVersion(tools.GCC); locked != "" {
		paths = append(paths, w.Store.Dir(tools.GCC, locked))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

// NoteUses makes an activation's project a known one, and notes the trees that its files select.
func (w *Workspace) NoteUses(a *tools.Activation) {
	overridden := slices.ContainsFunc(a.Selection.Choices, func(c versions.Choice) bool {
		return c.Origin == versions.FromArgument || c.Origin == versions.FromVariable
	})
	if overridden || len(a.Problems) > 0 {
		w.NoteProject(a.Selection)
		return
	}
	cuda, _ := a.Using(tools.CUDA)
	store.NoteUses(w.Store, a.Selection.Project, func(before []store.TreeUse) []store.TreeUse {
		uses := slices.DeleteFunc(slices.Clone(before), func(u store.TreeUse) bool { return u.For == "" || u.For != cuda.Version })
		for _, active := range a.Active {
			if tree, own := fsutil.Below(w.Store.Root, active.Path); own && active.PickedFor != "" {
				uses = append(uses, store.TreeUse{Tree: tree, For: cuda.Version})
			} else if own {
				uses = append(uses, store.TreeUse{Tree: tree})
			}
		}
		slices.SortFunc(uses, func(x, y store.TreeUse) int { return cmp.Or(cmp.Compare(x.Tree, y.Tree), cmp.Compare(x.For, y.For)) })
		return slices.Compact(uses)
	})
}

// NoteHere is NoteUses for what this directory's files select now.
func (w *Workspace) NoteHere() {
	selector := w.Selector()
	selector.Getenv = nil
	if selection, err := selector.Select(w.Dir); err == nil {
		w.NoteUses(w.Activate(w.Narrow(selection)))
	}
}

// HoldTrees keeps an activation's trees from being pruned while this process, or the program that it becomes, runs.
func (w *Workspace) HoldTrees(a *tools.Activation) {
	for _, active := range a.Active {
		if active.Kind == versions.Installed && !active.Shared && store.Owns(w.Store, active.Installation) {
			store.Use(w.Store, active.Installation)
		}
	}
}
