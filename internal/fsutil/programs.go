package fsutil

import "path/filepath"

// IsProgram reports whether path leads to an executable file.
func IsProgram(path string) bool { return Program(path) != "" }

// Programs lists every program of that name in dirs, in order, leaving out shims.
// Relative directories are skipped, so that entering a cloned repository runs none of its files.
func Programs(dirs []string, name string) []string {
	var found []string
	for _, dir := range dirs {
		if path := programIn(dir, name); path != "" {
			found = append(found, path)
		}
	}
	return found
}

// FirstProgram returns the first of Programs, or "", and looks no further.
func FirstProgram(dirs []string, name string) string {
	for _, dir := range dirs {
		if path := programIn(dir, name); path != "" {
			return path
		}
	}
	return ""
}

func programIn(dir, name string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	if path := Program(filepath.Join(dir, name)); path != "" && !IsShim(path) {
		return path
	}
	return ""
}
