package cmd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/tools"
	"cuenv/shims"
	"cuenv/versions"
)

// program returns the path to this binary that will outlast an upgrade: the
// link that the user calls it by, rather than the versioned file behind that.
func (a *app) program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	called, _ := exec.LookPath(a.argv0)
	called, _ = filepath.Abs(called)
	candidates := []string{filepath.Join(a.Config.ShimDir, "cuenv"+fsutil.Exe)}
	for _, dir := range a.Env.List("PATH") {
		candidates = append(candidates, filepath.Join(dir, "cuenv"+fsutil.Exe))
	}
	for _, path := range append(candidates, called) {
		if filepath.IsAbs(path) && strings.HasPrefix(filepath.Base(path), "cuenv") && fsutil.Same(path, self) {
			return path, nil
		}
	}
	return self, nil
}

// syncShims gives a shim to each command of the stored versions and of inUse, and
// takes it from those that only removed had. Trouble here is no reason to fail: the hook needs no shims.
func (a *app) syncShims(inUse, removed []versions.Installation) {
	if err := a.writeShims(inUse, removed); err != nil {
		a.ui.Warn(fault.WithHint(fmt.Errorf("cannot write shims: %w", err), "set CUENV_SHIM_DIR to a directory that you can write to"))
	}
}

func (a *app) writeShims(inUse, removed []versions.Installation) error {
	var commands, drop []string
	for _, tool := range tools.All() {
		stored, err := a.Stored(versions.Spec{Tool: tool.Name, Version: versions.Latest})
		if err != nil {
			return err
		}
		for _, command := range tool.Commands {
			if slices.ContainsFunc(slices.Concat(stored, inUse), func(i versions.Installation) bool {
				return i.Tool == tool.Name && fsutil.IsProgram(tool.Command(i, command))
			}) {
				commands = append(commands, command)
			} else if slices.ContainsFunc(removed, func(i versions.Installation) bool { return i.Tool == tool.Name }) {
				drop = append(drop, command)
			}
		}
	}
	program, err := a.program()
	if err != nil {
		return err
	}
	blocked, err := shims.Sync(a.Config.ShimDir, program, commands, drop)
	for _, path := range blocked {
		a.ui.Say("left %s alone: it is not cuenv's, so %s has no shim", a.tilde(path), filepath.Base(path))
	}
	return err
}
