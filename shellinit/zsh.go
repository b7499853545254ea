package shellinit

import (
	"cmp"
	_ "embed"
	"path/filepath"
)

//go:embed hooks/hook.zsh
var zshHook string

func zsh() Shell {
	s := Shell{
		name:       "zsh",
		syntax:     posix(),
		inputs:     eachJoined("${%s-}"),
		hookScript: posixCommon + zshHook,
		rcFile:     func(home string, env Environ) string { return filepath.Join(cmp.Or(env["ZDOTDIR"], home), ".zshrc") },
		rcLine:     posixRCLine,
	}
	s.assign = "typeset -g %s=%s;"
	return s
}
