//go:build unix

package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"cuenv/internal/fault"
)

// Spare returns a directory of this user's alone outside the home, for when that cannot be written.
func Spare() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("cuenv-%d", os.Geteuid()))
	_ = os.Mkdir(dir, 0o700) // It is there already, or the check below fails.
	var st syscall.Stat_t
	if err := syscall.Lstat(dir, &st); err != nil || int(st.Uid) != os.Geteuid() || st.Mode&(syscall.S_IFMT|0o022) != syscall.S_IFDIR {
		return "", fault.WithHint(fmt.Errorf("neither the store nor %s is yours to write", dir),
			"set CUENV_ROOT or TMPDIR to a directory that is")
	}
	return dir, nil
}

func hasEnded(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

// Remove deletes a file or a whole directory.
func Remove(path string) error { return os.RemoveAll(path) }
