package scratch

import (
	"errors"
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
