package usrlocal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"

	"cuenv/internal/fsutil"
	"cuenv/internal/proc"
	"cuenv/shellinit"
)

const usrLocal = "/usr/local"

// Help is the part that runs inside the namespace. Its arguments are a pipe's number, the view, and the command.
func Help(args []string, env shellinit.Environ) error {
	if len(args) < 4 {
		return errors.New(HelperName + " is only for `cuenv exec --usr-local`")
	}
	pipe, _ := strconv.Atoi(args[0])
	// Only a process that Run started has such a pipe. Any other would mount for the whole machine.
	var info unix.Stat_t
	if err := unix.Fstat(pipe, &info); err != nil || pipe < 3 || info.Mode&unix.S_IFMT != unix.S_IFIFO {
		return errors.New(HelperName + " is only for `cuenv exec --usr-local`")
	}
	runtime.LockOSThread() // Capabilities belong to a thread.
	if err := errors.Join(View{args[1], args[2]}.mount(),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)); err != nil {
		_, _ = unix.Write(pipe, []byte(err.Error()))
		return proc.Ended(1)
	}
	_ = unix.Close(pipe)
	return proc.Become(args[3], args[4:], env)
}

// mount covers /usr/local with a directory in memory, which holds all that was there and the two links.
func (v View) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("the kernel refuses mounts in a user namespace (%w)", err)
	}
	top := fsutil.Real(usrLocal)
	covered, err := os.Open(top)
	if err != nil {
		return err
	}
	defer covered.Close()
	entries, err := covered.ReadDir(0)
	if err != nil {
		return err
	}
	if err := unix.Mount("cuenv", top, "tmpfs", 0, "mode=755"); err != nil {
		return fmt.Errorf("the kernel refuses mounts in a user namespace (%w)", err)
	}
	for _, name := range []string{"cuda", "cuda-" + v.Series} {
		if path := filepath.Join(top, name); !fsutil.Within(path, v.Toolkit) {
			err = errors.Join(err, os.Symlink(v.Toolkit, path))
		}
	}
	for _, entry := range entries {
		path := filepath.Join(top, entry.Name())
		if fsutil.Direct.LinkTarget(path) == "" {
			err = errors.Join(err, carryOver(fmt.Sprintf("/proc/self/fd/%d/%s", covered.Fd(), entry.Name()), path, entry.IsDir()))
		}
	}
	// A file that was written straight into it would be lost without a word.
	return errors.Join(err, unix.Mount("", top, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, ""))
}

func carryOver(from, to string, isDir bool) (err error) {
	if target := fsutil.Direct.LinkTarget(from); target != "" {
		return os.Symlink(target, to)
	} else if isDir {
		err = os.Mkdir(to, 0o755)
	} else {
		err = os.WriteFile(to, nil, 0o644)
	}
	if err != nil {
		return err
	}
	return unix.Mount(from, to, "", unix.MS_BIND|unix.MS_REC, "")
}
