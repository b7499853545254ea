package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"cuenv/internal/files"
	"cuenv/internal/scratch"
	"cuenv/versions"
)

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
