package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"cuenv/internal/fault"
	"cuenv/internal/receipt"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// spaceFactor covers a download and what it unpacks to.
const spaceFactor = 4

func checkSpace(dir string, jobs []*job) error {
	var needed int64
	for _, j := range jobs {
		needed += spaceFactor * j.Size()
	}
	var disk unix.Statfs_t
	if _ = unix.Statfs(dir, &disk); disk.Blocks == 0 { // Some network file systems do not say.
		return nil
	}
	if free := int64(disk.Bavail) * int64(disk.Bsize); free < needed { //nolint:unconvert // Bsize is narrower on 32-bit machines.
		return fault.WithHint(fmt.Errorf("too little disk: this needs about %s, and %s has %s free", ui.Size(needed), filepath.Dir(filepath.Dir(dir)), ui.Size(free)),
			"try --profile minimal, or set CUENV_ROOT and CUENV_CACHE to a larger disk")
	}
	return nil
}

// build makes a job's whole tree inside stage.
func (in Installer) build(ctx context.Context, j *job, stage string) error {
	j.staged = filepath.Join(stage, j.Tool+"-"+string(j.receipt.Version))
	if len(j.Packages) > 0 {
		if err := j.Fetch(ctx, j.staged, in.Machine.Store.Dir(j.Tool, j.receipt.Version)); err != nil {
			return fmt.Errorf("cannot install %s: %w", j, err)
		}
	}
	if j.base != nil {
		if err := linkInto(j.staged, j.base.Path); err != nil {
			return err
		}
	}
	if finish := tools.Named(j.Tool).Finish; finish != nil {
		if err := finish(j.at(j.staged)); err != nil {
			return err
		}
	}
	pending := in.Machine.Pending
	pending[slices.IndexFunc(pending, func(i versions.Installation) bool {
		return i.Tool == j.Tool && i.Version == j.receipt.Version
	})] = j.at(j.staged)
	return receipt.Write(j.staged, j.receipt, slices.Concat(j.have, j.Packages))
}

// linkInto adds the files of base that dir lacks, as hard links: the installed
// tree is not touched, and keeps working until the two are exchanged.
func linkInto(dir, base string) error {
	return filepath.WalkDir(base+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, path[len(base):])
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		if err := os.Link(path, target); err == nil || errors.Is(err, fs.ErrExist) {
			return nil
		}
		return copyEntry(path, target, entry) // AFS and some others have no hard links.
	})
}

func copyEntry(path, target string, entry fs.DirEntry) error {
	if link, err := os.Readlink(path); err == nil {
		return os.Symlink(link, target)
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = to.ReadFrom(from)
	return errors.Join(err, to.Close())
}
