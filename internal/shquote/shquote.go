// Package shquote makes text one literal word for a POSIX shell.
package shquote

import "strings"

// Quote returns text in single quotes.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
