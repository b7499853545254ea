//go:build !linux

package fsutil

import (
	"errors"
	"io/fs"
	"time"
)

// Exchange would swap two paths in one step.
func Exchange(string, string) error { return errors.ErrUnsupported }

// ChangeTime returns when a file last changed.
func ChangeTime(info fs.FileInfo) time.Time { return info.ModTime() }
