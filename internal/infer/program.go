package infer

import (
	"path/filepath"
	"slices"
	"sync"

	"cuenv/internal/fsutil"
	"cuenv/internal/needles"
)

// ReadProgram returns what some source files say, with the headers beside them that they include.
func ReadProgram(paths []string) Findings {
	r, paths := reader{root: ".", large: &sync.Mutex{}}, slices.Clone(paths)
	words := needles.New([]string{"include"})
	for n := 0; n < len(paths); n++ {
		path := paths[n]
		r.read(filepath.ToSlash(path), func(f *file, data []byte) error {
			words.Find(data, func(_, at int) {
				header, quoted := includedAt(data, at)
				own := filepath.Join(filepath.Dir(path), header)
				if quoted && fsutil.Direct.Exists(own) && !slices.ContainsFunc(paths, func(p string) bool { return fsutil.Direct.Same(p, own) }) {
					paths = append(paths, own)
				}
			})
			return f.readSource(data)
		}, func() bool { return false })
	}
	own := map[string]bool{}
	for _, path := range paths {
		own[filepath.Base(path)] = true
	}
	return Findings{}.With(r.finish(own))
}
