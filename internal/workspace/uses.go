package workspace

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/files"
	"cuenv/internal/projects"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// Uses says who uses what.
type Uses struct {
	// Projects lists, by an installation's path, the known projects that come to it.
	Projects map[string][]string
	// Selected holds the paths that the global choice, or this directory and its variables, come to.
	Selected map[string]bool
	// Gone lists known projects that have no project file any more.
	Gone []string
}

// Uses looks at every known project. After an error some uses may be missing.
func (w *Workspace) Uses() (Uses, error) {
	uses := Uses{Projects: map[string][]string{}, Selected: map[string]bool{}}
	known, err := projects.List(w.Store)
	failures := []error{err}
	filesOnly := w.Selector()
	filesOnly.Getenv = nil
	for _, project := range known {
		if isGone(project) {
			uses.Gone = append(uses.Gone, project)
			continue
		}
		paths, err := w.usedIn(filesOnly, project)
		for _, path := range paths {
			uses.Projects[path] = append(uses.Projects[path], project)
		}
		failures = append(failures, err)
	}
	global, globalErr := w.usedIn(filesOnly, "")
	here, hereErr := w.usedIn(w.Selector(), w.Dir)
	beneath, _ := w.usedIn(filesOnly, w.Dir) // Its failure is hereErr too.
	for _, path := range slices.Concat(global, here, beneath) {
		uses.Selected[path] = true
	}
	return uses, cmp.Or(errors.Join(failures...), globalErr, hereErr)
}

// isGone is false for a project that merely cannot be read just now.
func isGone(project string) bool {
	_, mainErr := os.Stat(filepath.Join(project, versions.ProjectFile))
	_, plainErr := os.Stat(filepath.Join(project, versions.VersionFile))
	return files.Absent(mainErr) && files.Absent(plainErr)
}

func (w *Workspace) usedIn(selector versions.Selector, dir string) (paths []string, err error) {
	selection, err := selector.Select(dir)
	if err != nil {
		return nil, err
	}
	selection = w.Narrow(selection)
	for _, active := range w.Activate(selection).Active {
		paths = append(paths, active.Path)
	}
	// Another machine that shares this store may need the locked gcc.
	if locked := selection.LockedVersion(tools.GCC); locked != "" {
		paths = append(paths, w.Store.Dir(tools.GCC, locked))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}
