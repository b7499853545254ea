package versions

import (
	"errors"
	"os"
	"path/filepath"

	"cuenv/internal/fsutil"
)

const (
	linkFormat = 1
	linkSuffix = ".json"
)

// linkRecord is a file rather than a symbolic link, so that deleting the store
// can never reach into a tree that cuenv does not own.
type linkRecord struct {
	Format int    `json:"format"`
	Path   string `json:"path"`
}

func (s Store) linkDir(tool string) string { return filepath.Join(s.Root, "links", tool) }

func (s Store) linkFile(tool string, version Version) string {
	return filepath.Join(s.linkDir(tool), string(version)+linkSuffix)
}

// Link remembers an installation that lives outside the store.
func (s Store) Link(i Installation) error {
	return fsutil.WriteRecord(s.linkFile(i.Tool, i.Version), linkRecord{Format: linkFormat, Path: i.Path})
}

// Unlink forgets a link, and leaves what it pointed to.
func (s Store) Unlink(i Installation) error { return os.Remove(s.linkFile(i.Tool, i.Version)) }

func (s Store) readLink(files fsutil.View, tool string, version Version) (Installation, error) {
	var record linkRecord
	err := fsutil.ReadRecord(files, s.linkFile(tool, version), &record, &record.Format, linkFormat)
	if errors.Is(err, fsutil.ErrDamaged) { // It then leads nowhere, as one whose toolkit has gone does, and can still be forgotten.
		record.Path, err = "", nil
	}
	return Installation{Tool: tool, Version: version, Kind: Linked, Path: record.Path}, err
}
