//go:build unix

package files

import (
	"io/fs"
	"syscall"
)

// identity returns a file's number, and how many names it has.
func identity(info fs.FileInfo) (id, names uint64) {
	st, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, 1
	}
	return st.Ino, uint64(st.Nlink) //nolint:unconvert // It is narrower on some machines.
}
