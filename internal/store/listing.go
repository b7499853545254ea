package store

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"cuenv/internal/fsutil"
)

// Listing is the files and symbolic links that a tree has now, without cuenv's records.
type Listing map[string]fs.FileInfo

// List looks at every file of the tree at dir, and reads none.
func List(dir string) (Listing, error) {
	listing, top := Listing{}, dir+string(filepath.Separator)
	return listing, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := filepath.ToSlash(path[len(top):])
		if name == recordsDir && entry.IsDir() {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			listing[name], err = entry.Info()
		}
		return err
	})
}

// unchanged reports whether the file of that name is still the one that was listed.
func (l Listing) unchanged(name string, now fs.FileInfo) bool {
	then, listed := l[name]
	return listed && os.SameFile(then, now) && then.ModTime().Equal(now.ModTime()) && then.Size() == now.Size()
}

// describe returns the entry for a file, without its checksum.
func describe(dir, name string, info fs.FileInfo) Entry {
	if info.Mode().Type() == fs.ModeSymlink {
		target, _ := os.Readlink(filepath.Join(dir, name)) // If it has gone, the entry matches nothing.
		return Entry{Link: target}
	}
	return Entry{Size: info.Size(), Executable: info.Mode()&0o100 != 0}
}

// hash fills in the checksums of the files below dir, on all cores. A file that cannot be read gets none.
func (c Contents) hash(ctx context.Context, dir string) error {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(c)), func(name string) bool { return c[name].Link != "" })
	// The largest go first, so that no core is left alone with one at the end.
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(c[b].Size, c[a].Size) })
	sums, failures := make([]string, len(names)), make([]error, len(names))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			buffer := make([]byte, 128<<10)
			for n := next.Add(1) - 1; n < int64(len(names)) && ctx.Err() == nil; n = next.Add(1) - 1 {
				sums[n], failures[n] = fsutil.SHA256Through(filepath.Join(dir, names[n]), buffer)
			}
		})
	}
	workers.Wait()
	for n, name := range names {
		e := c[name]
		e.SHA256 = sums[n]
		c[name] = e
	}
	return cmp.Or(ctx.Err(), cmp.Or(failures...))
}
