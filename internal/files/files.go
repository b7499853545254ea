// Package files holds the small file operations that the rest of cuenv shares.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"cuenv/internal/fault"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The sizes past which a project or settings file, and a lock or an editor's file, are refused.
const (
	MaxText     = 64 << 10
	maxLongText = 1 << 20
)

// ReadText reads a small file that a person wrote, honouring a byte order mark.
// Anything but a regular file counts as absent: opening a FIFO would hang the prompt.
func ReadText(path string) (string, error) { return readText(path, MaxText) }

// ReadLongText is ReadText for files that programs write too.
func ReadLongText(path string) (string, error) { return readText(path, maxLongText) }

func readText(path string, limit int64) (string, error) {
	info, err := Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	case info.Size() > limit:
		return "", fault.WithHint(fmt.Errorf("%s is larger than the limit of %d KiB", path, limit>>10), "check that it is the right file")
	}
	f, err := Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(Decode(io.LimitReader(f, limit)))
	return string(text), err
}

// Decode reads text as its byte order mark says, if it has one.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Absent reports whether err means that there is no such file.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Replace gives path new contents in one step, creating its directory. It never
// writes through a hard link, so package caches stay whole; it follows a
// symbolic link, so managed dotfiles stay links. An existing file keeps its mode.
func Replace(path string, data []byte, perm fs.FileMode) error {
	path = Real(path)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, data, perm, renameio.WithTempDir(dir)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// ReplaceFrom is Replace for contents that are too large to hold.
func ReplaceFrom(path string, write func(io.Writer) error) error {
	path = Real(path)
	draft, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { _ = draft.Cleanup() }()
	if err := write(draft); err != nil {
		return err
	}
	return draft.CloseAtomicallyReplace()
}

// Real resolves the links in path, or returns it unchanged if it leads nowhere.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Exists reports whether path leads to something.
func Exists(path string) bool {
	_, err := Stat(path)
	return err == nil
}

// IsProgram reports whether path leads to an executable file.
func IsProgram(path string) bool {
	info, err := Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// Same reports whether both paths lead to one file.
func Same(a, b string) bool {
	infoA, errA := Stat(a)
	infoB, errB := Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Below returns path relative to dir, if it lies inside dir.
func Below(dir, path string) (string, bool) {
	if dir == "" {
		return "", false
	}
	return strings.CutPrefix(path, filepath.Clean(dir)+string(filepath.Separator))
}
