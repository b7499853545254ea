package fsutil

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cuenv/internal/record"
)

// Code that a shim or the hook runs looks at files through these functions alone,
// so that a remembered answer knows all that it depends on.

// Stat is os.Stat.
func Stat(path string) (fs.FileInfo, error) {
	record.Note(path)
	return os.Stat(path)
}

// glance is Stat for a caller that only asks what is there, so that an edit is nothing to it.
func glance(path string) (fs.FileInfo, error) {
	record.Glance(path)
	return os.Stat(path)
}

// Open is os.Open.
func Open(path string) (*os.File, error) {
	record.Note(path)
	return os.Open(path)
}

// Read is os.ReadFile.
func Read(path string) ([]byte, error) {
	record.Note(path)
	return os.ReadFile(path)
}

// ReadDir is os.ReadDir.
func ReadDir(path string) ([]fs.DirEntry, error) {
	record.Note(path)
	return os.ReadDir(path)
}

// LinkTarget returns what a symbolic link holds, or "" for anything else.
func LinkTarget(path string) string {
	record.Glance(path)
	target, _ := os.Readlink(path)
	return target
}

// Glob matches pattern below dir. Unlike filepath.Glob it takes dir literally.
func Glob(dir, pattern string) []string {
	first, rest, deeper := strings.Cut(pattern, "/")
	var matches []string
	if !strings.ContainsAny(first, "*?[") {
		if path := filepath.Join(dir, first); deeper || Exists(path) {
			matches = []string{path}
		}
	} else {
		entries, _ := ReadDir(dir)
		for _, entry := range entries {
			if matched, _ := filepath.Match(first, entry.Name()); matched {
				matches = append(matches, filepath.Join(dir, entry.Name()))
			}
		}
	}
	if !deeper {
		return matches
	}
	var below []string
	for _, match := range matches {
		below = append(below, Glob(match, rest)...)
	}
	return below
}
