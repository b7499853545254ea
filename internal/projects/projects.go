// Package projects keeps the list of projects that a store has served, so that cuenv knows who uses what.
package projects

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/versions"
)

const format = 1

// Each project has a file of its own, so that noting one takes no lock, and one test however many there are.
type record struct {
	Format int    `json:"format"`
	Path   []byte `json:"path"` // bytes, since a path need not be UTF-8
}

func dir(store versions.Store) string { return filepath.Join(store.Root, "projects") }

func file(store versions.Store, project string) string {
	id := fnv.New128a()
	fmt.Fprint(id, project)
	return filepath.Join(dir(store), fmt.Sprintf("%x.json", id.Sum(nil)))
}

// Note adds a project's directory. A store that cannot be written cannot be pruned either, so that is no failure.
func Note(store versions.Store, project string) {
	if path := file(store, project); project != "" && !files.Exists(path) {
		_ = files.WriteRecord(path, record{Format: format, Path: []byte(project)})
	}
}

// Forget takes a project off the list.
func Forget(store versions.Store, project string) error { return os.RemoveAll(file(store, project)) }

// List returns the noted directories, sorted. Some may be gone.
func List(store versions.Store) ([]string, error) {
	var list []string
	for _, path := range files.Glob(dir(store), "[^.]*.json") {
		var r record
		if err := files.ReadRecord(path, &r, &r.Format, format); err != nil {
			return nil, fault.OrHint(err, "delete that file")
		}
		list = append(list, string(r.Path))
	}
	slices.Sort(list)
	return list, nil
}
