package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"cuenv/internal/fault"
)

const (
	maxBytes   = 64 << 30
	maxEntries = 1_000_000
)

var errTooLarge = fault.WithHint(fmt.Errorf("it unpacks to more than the limit of %d GiB or %d entries", maxBytes>>30, maxEntries),
	"no toolkit is that large; check where the file came from")

// Target is a directory that entries are written into, and never out of.
// Several archives may be unpacked into it at once.
type Target struct {
	root           *os.Root
	bytes, entries atomic.Int64
}

// Unpack makes dir, lets fill write into it, and then removes any link that leads out of it.
func Unpack(dir string, fill func(*Target) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := fill(&Target{root: root}); err != nil {
		return err
	}
	return dropEscapingLinks(root)
}

// Place says where an archive's path goes in the target, or "" to leave it out.
type Place func(name string) string

// Put writes an entry where place says, in place of an earlier file of that name.
// Owners and special bits are dropped, and so are devices and pipes.
func (t *Target) Put(e Entry, place Place) error {
	if t.entries.Add(1) > maxEntries || e.Header.Size > maxBytes || t.bytes.Add(e.Header.Size) > maxBytes {
		return errTooLarge
	}
	name := place(e.Name)
	if name == "" || name == "." {
		return nil
	}
	if e.Typeflag == tar.TypeDir {
		return t.root.MkdirAll(name, 0o777)
	}
	err := t.create(e, name, place)
	if errors.Is(err, fs.ErrNotExist) { // Most entries need neither step.
		if err = t.root.MkdirAll(path.Dir(name), 0o777); err == nil {
			err = t.create(e, name, place)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		_ = t.root.Remove(name) // A directory with files in it stays, and the entry is skipped.
		if err = t.create(e, name, place); errors.Is(err, fs.ErrExist) {
			return nil
		}
	}
	return err
}

func (t *Target) create(e Entry, name string, place Place) error {
	switch e.Typeflag {
	case tar.TypeSymlink:
		if !staysInside(name, e.Linkname) || runtime.GOOS == "windows" {
			return nil // AMD's SDK has one to /usr/lib, and on Windows links take special rights.
		}
		return t.root.Symlink(e.Linkname, name)
	case tar.TypeLink:
		if original := place(path.Clean(e.Linkname)); original != "" {
			return t.root.Link(original, name)
		}
	case tar.TypeReg, tar.TypeGNUSparse:
		mode := fs.FileMode(0o666) // Whatever the packer's umask was, a shared store has to be readable.
		if e.Mode&0o111 != 0 {
			mode = 0o777
		}
		file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		_, err = e.WriteTo(struct{ io.Writer }{file}) // Hiding ReadFrom keeps to the entry's own buffer.
		return cmp.Or(err, file.Close())
	}
	return nil
}

// staysInside judges a link by its text. A ".." after a name is refused, since
// that name may be, or later become, a link that leads higher than it looks.
func staysInside(name, target string) bool {
	descent := slices.DeleteFunc(strings.Split(target, "/"), func(part string) bool { return part == "" || part == "." })
	for len(descent) > 0 && descent[0] == ".." {
		descent = descent[1:]
	}
	return !path.IsAbs(target) && !slices.Contains(descent, "..") && filepath.IsLocal(path.Join(path.Dir(name), target))
}

// dropEscapingLinks judges each link again where it really lies: it may have been written through another, or moved.
func dropEscapingLinks(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		if target, err := root.Readlink(name); err != nil || !staysInside(name, target) {
			return root.Remove(name)
		}
		return nil
	})
}

// Move makes the directory from, a part of an unpacked tree, into the whole tree to.
// Links that reached beyond it would now lead out, and are removed.
func Move(from, to string) error {
	if info, err := os.Lstat(from); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a directory of the archive", filepath.Base(from))
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return Unpack(to, func(*Target) error { return nil })
}

// Overlay moves the files of top into dir, in place of those of the same name. A directory
// of one may be a link in the other, as lib64 is: then dir keeps its shape.
func Overlay(dir, top string) error {
	return Unpack(dir, func(t *Target) error {
		return fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
			if info, statErr := t.root.Stat(name); err != nil || statErr == nil && info.IsDir() {
				return err
			}
			if entry.IsDir() {
				return errors.Join(t.root.RemoveAll(name), t.root.Mkdir(name, 0o777))
			}
			return os.Rename(filepath.Join(top, name), filepath.Join(dir, name))
		})
	})
}

// BelowTop is the Place that drops an archive's one top directory.
func BelowTop(name string) string {
	_, rest, _ := strings.Cut(name, "/")
	return rest
}
