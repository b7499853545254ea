package shellinit

import (
	_ "embed"

	"cuenv/internal/shquote"
)

// posixCommon is the part of the hook that bash and zsh share.
//
//go:embed hooks/common.bash
var posixCommon string

const posixRCLine = `if [ -x %[1]s ]; then eval "$(%[1]s init %[2]s)"; fi`

func posix() syntax {
	return syntax{quote: shquote.Quote, export: "export %s=%s;", assign: "%s=%s;", unset: "unset %s;", underHome: `"$HOME"/%s`}
}
