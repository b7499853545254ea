package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// LinkIfAbsent makes a symbolic link, unless something of that name is there.
func LinkIfAbsent(target, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.Symlink(target, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Copy makes target a copy, which its owner can write, of the file or symbolic link at path.
func Copy(path, target string) error {
	if link, err := os.Readlink(path); err == nil {
		return os.Symlink(link, target)
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = to.ReadFrom(from)
	return errors.Join(err, to.Close())
}

// LinkTree adds the files of base that dir lacks, as hard links.
func LinkTree(dir, base string) error {
	return filepath.WalkDir(base+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, path[len(base):])
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		return LinkOrCopy(path, target)
	})
}

// LinkOrCopy gives the file at path a second name, unless that is taken.
func LinkOrCopy(path, target string) error {
	if err := os.Link(path, target); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return Copy(path, target) // AFS and some others have no hard links.
}
