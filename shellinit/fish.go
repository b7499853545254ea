package shellinit

import (
	_ "embed"
	"path/filepath"
	"strings"
)

//go:embed hooks/hook.fish
var fishHook string

func fish() Shell {
	return Shell{
		name: "fish",
		// fish splits a variable whose name ends in PATH at its colons by itself.
		syntax: syntax{quote: quoteFish, export: "set -gx %s %s;", assign: "set -g %s %s;",
			unset: "set -e -g %s; or true;", underHome: `"$HOME"/%s`},
		inputs:     eachJoined("$%s"),
		hookScript: fishHook,
		rcFile: func(home string, env Environ) string {
			return filepath.Join(configHome(home, env), "fish", "config.fish")
		},
		rcLine: `if test -x %[1]s; %[1]s init %[2]s | source; end`,
	}
}

func quoteFish(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", `\'`) + "'"
}
