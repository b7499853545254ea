package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/scratch"
	"cuenv/versions"
)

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
		if j.base != nil || in.supersedes(j) {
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
