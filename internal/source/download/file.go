package download

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cuenv/internal/fsutil"
)

// File is something to fetch.
type File struct {
	// Name is the same whatever the mirror.
	Name string
	URL  string
	// Checksum is a SHA-256 or an MD5 in hexadecimal, or empty if none is published.
	Checksum string
	Size     int64 // zero if unknown
}

func (f File) isMD5() bool { return len(f.Checksum) == 2*md5.Size }

// IsChecksum reports whether text can be a File's checksum, and so a name in the cache.
func IsChecksum(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && (len(sum) == md5.Size || len(sum) == sha256.Size)
}

// IsSHA256 reports whether text is a checksum of that kind.
func IsSHA256(text string) bool { return len(text) == 2*sha256.Size && IsChecksum(text) }

func (c *Client) cached(f File) string { return filepath.Join(c.Cache, "files", f.Checksum) }

const checksumFormat = 1

type checksumRecord struct {
	Format int    `json:"format"`
	SHA256 string `json:"sha256"`
}

func (c *Client) checksumFile(f File) string {
	return filepath.Join(c.Checksums, filepath.Base(f.Name)+".json")
}

// withRecordedChecksum holds a file with no published checksum to what it was at its first download.
func (c *Client) withRecordedChecksum(f File) (File, error) {
	if f.Checksum != "" {
		return f, nil
	}
	var record checksumRecord
	err := fsutil.ReadRecord(fsutil.Direct, c.checksumFile(f), &record, &record.Format, checksumFormat)
	if fsutil.Absent(err) {
		return f, nil
	}
	if errors.Is(err, fsutil.ErrDamaged) || err == nil && !IsChecksum(record.SHA256) {
		c.UI.Warn(fmt.Errorf("%s was damaged, so %s counts as a first download", c.checksumFile(f), f.Name))
		return f, os.Remove(c.checksumFile(f))
	}
	f.Checksum = record.SHA256
	return f, err
}
