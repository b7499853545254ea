package files

import (
	"path/filepath"
	"strings"
)

// IsShim reports whether path is a link to some cuenv binary, even one that has gone.
func IsShim(path string) bool {
	return strings.HasPrefix(filepath.Base(LinkTarget(path)), "cuenv")
}

// Programs lists every program of that name in dirs, in order, leaving out shims.
// Relative directories are skipped, so that entering a cloned repository runs none of its files.
func Programs(dirs []string, name string) []string {
	var found []string
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if filepath.IsAbs(dir) && IsProgram(path) && !IsShim(path) {
			found = append(found, path)
		}
	}
	return found
}
