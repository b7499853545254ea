package shims

import (
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/fsutil"
	"cuenv/internal/tools"
)

// Sync makes dir hold a shim to program for each of commands, points stale shims
// at program, and removes those of drop. Files that are not shims are never
// touched; it returns those that stand in a shim's way.
func Sync(dir, program string, commands, drop []string) (blocked []string, err error) {
	for _, tool := range tools.All() {
		for _, command := range tool.Commands {
			path := filepath.Join(dir, command+fsutil.Exe)
			_, statErr := os.Lstat(path)
			wanted, present := slices.Contains(commands, command), statErr == nil
			switch {
			case present && !fsutil.Direct.IsShim(path):
				if wanted {
					blocked = append(blocked, path)
				}
			case present && !wanted && slices.Contains(drop, command):
				err = os.Remove(path)
			case present || wanted:
				err = fsutil.MakeShim(program, path)
			}
			if err != nil {
				return blocked, err
			}
		}
	}
	return blocked, nil
}
