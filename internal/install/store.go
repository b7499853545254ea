package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/scratch"
	"cuenv/versions"
)

const lockPoll = 50 * time.Millisecond

const (
	// installLock spares two installs from fetching the same files.
	installLock = "install.lock"
	// holdLock is shared by the commands that rely on versions which no project records yet. Pruning waits for them.
	holdLock = "prune.lock"
)

// lock waits for one of the store's locks. The store's wholeness does not rest
// on them, so a file system that has no locks is no failure.
func (in Installer) lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(in.Machine.Store.Root, 0o777); err != nil {
		return nil, unwritable(in.Machine.Store.Root, err)
	}
	lock := in.lockFile(name)
	return in.await(ctx, lock, lock.TryLock, lock.TryLockContext), ctx.Err()
}

// Hold keeps pruning away until it is released. A store that cannot be written needs no such care.
func (in Installer) Hold(ctx context.Context) (release func()) {
	_ = os.MkdirAll(in.Machine.Store.Root, 0o777)
	lock := in.lockFile(holdLock)
	return in.await(ctx, lock, lock.TryRLock, lock.TryRLockContext)
}

func (in Installer) lockFile(name string) *flock.Flock {
	return flock.New(filepath.Join(in.Machine.Store.Root, name), flock.SetPermissions(0o666))
}

func (in Installer) await(ctx context.Context, lock *flock.Flock, try func() (bool, error), wait func(context.Context, time.Duration) (bool, error)) (unlock func()) {
	if held, err := try(); err == nil && !held {
		in.UI.Say("waiting for another cuenv that is changing %s ...", in.Machine.Store.Root)
		_, _ = wait(ctx, lockPoll)
	}
	return func() { _ = lock.Close() }
}

func stagingDir(store versions.Store) string { return filepath.Join(store.Root, "staging") }

// newStage makes a private directory on the store's own file system, so that a rename can publish from it.
func newStage(store versions.Store) (string, error) {
	stage, err := scratch.New(stagingDir(store))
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
		final := in.final(j)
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
	if files.Exchange(staged, final) == nil {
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

// Tidy finishes what killed commands left: shells may not have been told of their change, and their files remain.
func (in Installer) Tidy() {
	store := in.Machine.Store
	for _, stage := range scratch.Abandoned(stagingDir(store)) {
		if store.Touch() == nil { // A read-only store stays as it is.
			_ = scratch.Remove(stage)
		}
	}
}

// HalfRemoved lists the matching versions that a killed command took out of the store and did not get to delete.
func (in Installer) HalfRemoved(spec versions.Spec) (list []versions.Installation) {
	for _, stage := range scratch.Abandoned(stagingDir(in.Machine.Store)) {
		removed, _ := versions.Store{Root: stage}.List(spec.Tool, spec.Version) // Tidy takes them all the same.
		list = append(list, removed...)
	}
	return list
}

// Remove deletes installed trees and forgets links. It calls gone once they have left the store.
func (in Installer) Remove(ctx context.Context, doomed []versions.Installation, gone func()) error {
	unlock, err := in.lock(ctx, installLock)
	if err != nil {
		return err
	}
	defer unlock()
	return in.remove(doomed, gone)
}

// remove takes each tree out of the store in one rename, so that an interrupted removal leaves no half of one behind.
func (in Installer) remove(doomed []versions.Installation, gone func()) error {
	store := in.Machine.Store
	stage, err := newStage(store)
	if err != nil {
		return err
	}
	for _, i := range doomed {
		aside := versions.Store{Root: stage}.DirOf(i)
		if i.Kind == versions.Linked {
			err = errors.Join(err, store.Unlink(i))
		} else if files.Exists(store.DirOf(i)) { // Another command may have been first.
			err = errors.Join(err, os.MkdirAll(filepath.Dir(aside), 0o777), os.Rename(store.DirOf(i), aside))
		}
	}
	err = errors.Join(err, store.Touch())
	gone()
	return errors.Join(err, scratch.Remove(stage))
}
