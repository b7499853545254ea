package shellinit

import (
	_ "embed"
	"path/filepath"
)

//go:embed hooks/hook.bash
var bashHook string

func bash() Shell {
	return Shell{
		name:       "bash",
		syntax:     posix(),
		inputs:     eachJoined("${%s-}"),
		hookScript: posixCommon + bashHook,
		rcFile:     func(home string, _ Environ) string { return filepath.Join(home, ".bashrc") },
		rcLine:     posixRCLine,
	}
}
