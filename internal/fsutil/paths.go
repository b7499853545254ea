// Package fsutil holds the small file operations that the rest of cuenv shares.
package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Absent reports whether err means that there is no such file.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Real resolves the links in path, or returns it unchanged if it leads nowhere.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Exists reports whether path leads to something.
func (v View) Exists(path string) bool {
	_, there := v.SizeOf(path)
	return there
}

// SizeOf returns the size of what path leads to, if anything.
func (v View) SizeOf(path string) (size int64, there bool) {
	info, err := v.glance(path)
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

// Same reports whether both paths lead to one file.
func (v View) Same(a, b string) bool {
	infoA, errA := v.glance(a)
	infoB, errB := v.glance(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Within reports whether path is dir or lies inside it.
func Within(dir, path string) bool {
	_, inside := Below(dir, path+string(filepath.Separator))
	return inside
}

// Below returns path relative to dir, if it lies inside dir.
func Below(dir, path string) (string, bool) {
	if dir == "" {
		return "", false
	}
	return strings.CutPrefix(path, filepath.Clean(dir)+string(filepath.Separator))
}
