package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/scratch"
	"cuenv/versions"
)

const lockPoll = 200 * time.Millisecond

// lock spares two installs from fetching the same files. Safety does not rest
// on it, so a file system that has no locks is no failure.
func (in Installer) lock(ctx context.Context) (unlock func(), err error) {
	root := in.Machine.Store.Root
	if err := os.MkdirAll(root, 0o777); err != nil {
		return nil, unwritable(root, err)
	}
	lock := flock.New(filepath.Join(root, "install.lock"), flock.SetPermissions(0o666))
	if held, err := lock.TryLock(); err == nil && !held {
		in.UI.Say("waiting for another cuenv that is changing %s ...", root)
		_, _ = lock.TryLockContext(ctx, lockPoll)
	}
	return func() { _ = lock.Close() }, ctx.Err()
}

// newStage makes a private directory on the store's own file system, so that a rename can publish from it.
func newStage(store versions.Store) (string, error) {
	stage, err := scratch.New(filepath.Join(store.Root, "staging"))
	if err != nil {
		return "", unwritable(store.Root, err)
	}
	return stage, nil
}

func unwritable(root string, err error) error {
	return fault.WithHint(fmt.Errorf("cannot write to the store at %s: %w", root, err), "set CUENV_ROOT to a directory that you can write to")
}

// publish moves staged trees into the store, those that others need first.
func (in Installer) publish(jobs []*job) ([]versions.Installation, error) {
	published := make([]versions.Installation, len(jobs))
	for n := len(jobs) - 1; n >= 0; n-- {
		j := jobs[n]
		final := in.Machine.Store.Dir(j.Tool, j.receipt.Version)
		if err := os.MkdirAll(filepath.Dir(final), 0o777); err != nil {
			return nil, err
		}
		if j.base != nil {
			if err := exchange(j.staged, final); err != nil {
				return nil, err
			}
		} else if err := os.Rename(j.staged, final); err != nil && !files.Exists(final) { // If it exists, another install won the race.
			return nil, err
		}
		published[n] = j.at(final)
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	return published, in.Machine.Store.Touch()
}

// exchange puts staged in final's place: in one step where the file system can, which NFS cannot.
func exchange(staged, final string) error {
	if unix.Renameat2(unix.AT_FDCWD, staged, unix.AT_FDCWD, final, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	old := staged + ".old"
	if err := os.Rename(final, old); err != nil {
		return err
	}
	if err := os.Rename(staged, final); err != nil {
		return errors.Join(err, os.Rename(old, final))
	}
	return nil
}

// Remove deletes an installed tree, or forgets a link. The tree leaves the
// store in one rename, so an interrupted removal leaves no half of it behind.
func (in Installer) Remove(ctx context.Context, i versions.Installation) error {
	store := in.Machine.Store
	if i.Kind == versions.Linked {
		return errors.Join(store.Unlink(i), store.Touch())
	}
	unlock, err := in.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	stage, err := newStage(store)
	if err != nil {
		return err
	}
	err = os.Rename(store.Dir(i.Tool, i.Version), filepath.Join(stage, "removed"))
	return errors.Join(err, store.Touch(), os.RemoveAll(stage))
}
