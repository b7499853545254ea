package shellinit

import "strings"

// batch is the syntax of cmd.exe's batch files, for `call`. Carets rather than quotes, since a value may hold a quote.
func batch() syntax {
	escapes := []string{"%", "%%", "\r", " ", "\n", " "}
	for _, special := range `^&|<>()"` {
		escapes = append(escapes, string(special), "^"+string(special))
	}
	return syntax{quote: strings.NewReplacer(escapes...).Replace, export: "@set %s=%s\r", unset: "@set %s=\r"}
}
