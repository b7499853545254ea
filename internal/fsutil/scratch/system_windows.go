package scratch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Spare returns a directory of this user's alone outside the home, for when that cannot be written.
func Spare() (string, error) {
	dir := filepath.Join(os.TempDir(), "cuenv")
	return dir, os.MkdirAll(dir, 0o700)
}

func hasEnded(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	state, _ := windows.WaitForSingleObject(process, 0)
	return state == windows.WAIT_OBJECT_0
}

// Remove deletes a file or a whole directory. It goes entry by entry, because Wine 8 lacks the call that os.RemoveAll makes.
func Remove(path string) error {
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if info, statErr := os.Lstat(path); statErr != nil || !info.IsDir() {
		return err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		err = cmp.Or(err, Remove(filepath.Join(path, entry.Name())))
	}
	return cmp.Or(err, os.Remove(path))
}
