// Package projects keeps the list of projects that a store has served, so that cuenv knows who uses what.
package projects

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/files"
	"cuenv/versions"
)

const format = 1

// Project is a directory that has used the store.
type Project struct {
	Dir string
	// Mount is the top of its file system, which tells a deleted project from one whose disk is not here.
	Mount string
	// Uses is what it came to when cuenv last ran there.
	Uses []Use
}

// Use is a tree that a project uses, named as a path inside the store.
type Use struct {
	Tree string `json:"tree"`
	// For is the version of the toolkit that it serves, if cuenv picked it. Another machine may pick another.
	For versions.Version `json:"for,omitempty"`
}

// Each project has a file of its own, so that noting one takes no lock, and one test however many there are.
// Its paths are bytes, since they need not be UTF-8.
type record struct {
	Format int    `json:"format"`
	Path   []byte `json:"path"`
	Mount  []byte `json:"mount,omitempty"`
	Uses   []Use  `json:"uses,omitempty"`
}

func dir(store versions.Store) string { return filepath.Join(store.Root, "projects") }

func file(store versions.Store, project string) string {
	id := fnv.New128a()
	fmt.Fprint(id, project)
	return filepath.Join(dir(store), fmt.Sprintf("%x.json", id.Sum(nil)))
}

// Note adds a project's directory. A store that cannot be written cannot be pruned either, so that is no failure.
func Note(store versions.Store, project string) {
	NoteUses(store, project, func(before []Use) []Use { return before })
}

// NoteUses is Note that also brings up to date what the project uses.
func NoteUses(store versions.Store, project string, update func(before []Use) []Use) {
	if project == "" {
		return
	}
	var r record
	path := file(store, project)
	err := files.ReadRecord(path, &r, &r.Format, format)
	if uses := update(r.Uses); r.Format <= format && (err != nil || r.Mount == nil || !slices.Equal(uses, r.Uses)) {
		_ = files.WriteRecord(path, record{Format: format, Path: []byte(project), Mount: []byte(files.MountPoint(project)), Uses: uses})
	}
}

// Forget takes a project off the list.
func Forget(store versions.Store, project string) error { return os.RemoveAll(file(store, project)) }

// List returns the noted projects, sorted, and the files that are too damaged to name one. Some projects may be gone.
func List(store versions.Store) (list []Project, damaged []string, err error) {
	if _, err := os.ReadDir(dir(store)); err != nil && !files.Absent(err) {
		return nil, nil, err
	}
	for _, path := range files.Glob(dir(store), strings.Repeat("[0-9a-f]", 32)+".json") {
		var r record
		switch err := files.ReadRecord(path, &r, &r.Format, format); {
		case errors.Is(err, files.ErrDamaged) || err == nil && len(r.Path) == 0:
			damaged = append(damaged, path)
		case err != nil:
			return nil, nil, err
		default:
			list = append(list, Project{Dir: string(r.Path), Mount: string(r.Mount), Uses: r.Uses})
		}
	}
	slices.SortFunc(list, func(a, b Project) int { return cmp.Compare(a.Dir, b.Dir) })
	return list, damaged, nil
}

// HasFile is true too for a project that merely cannot be read just now.
func (p Project) HasFile() bool {
	_, mainErr := os.Stat(filepath.Join(p.Dir, versions.ProjectFile))
	_, plainErr := os.Stat(filepath.Join(p.Dir, versions.VersionFile))
	return !files.Absent(mainErr) || !files.Absent(plainErr)
}

// Unmounted reports whether the project's file system is not where it was.
func (p Project) Unmounted() bool { return p.Mount != "" && files.MountPoint(p.Mount) != p.Mount }
