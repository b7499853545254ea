package shims

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"cuenv/internal/files"
	"cuenv/internal/tools"
)

// Sync makes dir hold a shim to program for each of commands, points stale shims
// at program, and removes those of drop. Files that are not shims are never
// touched; it returns those that stand in a shim's way.
func Sync(dir, program string, commands, drop []string) (blocked []string, err error) {
	if files.Same(filepath.Dir(program), dir) {
		program = filepath.Base(program) // A relative link survives a moved home.
	}
	for _, tool := range tools.All() {
		for _, command := range tool.Commands {
			path := filepath.Join(dir, command)
			_, statErr := os.Lstat(path)
			wanted, present := slices.Contains(commands, command), statErr == nil
			switch {
			case present && !files.IsShim(path):
				if wanted {
					blocked = append(blocked, path)
				}
			case present && !wanted && slices.Contains(drop, command):
				err = os.Remove(path)
			case present || wanted:
				err = link(program, path)
			}
			if err != nil {
				return blocked, err
			}
		}
	}
	return blocked, nil
}

func link(program, path string) error {
	if target, _ := os.Readlink(path); target == program {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.Symlink(program, path)
}
