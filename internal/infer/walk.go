package infer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"cuenv/versions"
)

const (
	maxFileSize = 32 << 20
	maxFiles    = 1_000_000
	// Files above this size are read one at a time, which bounds the memory in use.
	smallFileSize = 1 << 20
	maxReaders    = 8
	batchSize     = 64
)

// Clone is a project's directory.
type Clone struct {
	Root string
	// Git is that program, if there is one. It only lists the files that are tracked although a pattern ignores them.
	Git string
	// Shallow keeps to the files at the top.
	Shallow bool
	// Limit, if set, is how many files to look at, in place of a million.
	Limit int
}

// Read returns what the clone's files say. Links are not followed.
func (c Clone) Read(ctx context.Context) (Findings, error) {
	batches := make(chan []entry, maxReaders)
	readers := make([]reader, min(runtime.GOMAXPROCS(0), maxReaders))
	w := walker{Clone: c, batches: batches, ignores: newIgnores(ctx, c), own: map[string]bool{}}
	var group sync.WaitGroup
	var large sync.Mutex
	for n := range readers {
		readers[n] = reader{root: c.Root, large: &large}
		group.Go(func() {
			for batch := range batches {
				for _, e := range batch {
					readers[n].read(e.name, e.kind, func() bool { return w.ignores.hides(e.rules, e.name, false) })
				}
			}
		})
	}
	err := w.walk(ctx, ".", w.ignores.excluded())
	batches <- w.batch
	close(batches)
	group.Wait()
	if errors.Is(err, errTooMany) {
		w.notes, err = append(w.notes, Evidence{Says: fmt.Sprintf("reading stopped after %d files", w.files-1)}), nil
	}
	found := Findings{Notes: w.notes}
	for _, r := range readers {
		found = found.With(r.finish(w.own))
	}
	return found, err
}

var errTooMany = errors.New("too many files")

// entry is a file to read. Matching every name against the rules would cost more than reading, so only those that say something are.
type entry struct {
	name  string
	kind  kind
	rules *rules
}

type walker struct {
	Clone
	batches chan<- []entry
	batch   []entry
	ignores *ignores
	// own holds the names of the project's own headers that a toolkit or an SDK has too.
	own   map[string]bool
	files int
	notes []Evidence
}

func (w *walker) walk(ctx context.Context, dir string, above *rules) error {
	entries, err := os.ReadDir(filepath.Join(w.Root, dir))
	if err != nil {
		w.notes = append(w.notes, Evidence{File: dir, Says: "was passed over: " + errors.Unwrap(err).Error()})
	}
	if dir != "." && slices.ContainsFunc(entries, marksForeign) {
		return nil
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		above = w.ignores.read(dir, ".gitignore", above)
	}
	var below []string
	for _, e := range entries {
		name := e.Name()
		if dir != "." {
			name = dir + "/" + name
		}
		if e.IsDir() {
			below = append(below, name)
		} else if err := w.file(name, e, above); err != nil {
			return err
		}
	}
	for _, name := range below {
		if w.Shallow || slices.Contains(foreignNames, path.Base(name)) || w.ignores.hides(above, name, true) {
			continue
		}
		if err := errors.Join(ctx.Err(), w.walk(ctx, name, w.ignores.inside(above, name))); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) file(name string, e fs.DirEntry, above *rules) error {
	if w.files++; w.files > maxFiles || w.Limit > 0 && w.files > w.Limit {
		return errTooMany
	}
	if header := strings.TrimSuffix(e.Name(), ".in"); saysSomething(header) {
		w.own[header] = true
	}
	if k := kindOf(name); k != nil && e.Type().IsRegular() {
		if w.batch = append(w.batch, entry{name, k, above}); len(w.batch) == batchSize {
			w.batches <- w.batch
			w.batch = nil
		}
	}
	return nil
}

var foreignNames = []string{".git", ".hg", ".svn", ".pixi", ".venv", ".tox", ".nox", "CMakeFiles", "_deps", "__pycache__",
	"node_modules", "site-packages", "dist-packages", "meson-private"}

// marksForeign reports whether an entry shows its directory to be an environment, a build tree, a toolkit or another project.
func marksForeign(e fs.DirEntry) bool {
	switch e.Name() {
	case "pyvenv.cfg", "conda-meta", "CMakeCache.txt", "CACHEDIR.TAG", "nvvm", "cuda_runtime_api.h",
		versions.ProjectFile, versions.VersionFile:
		return true
	}
	return false
}
