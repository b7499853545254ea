package shellinit

import (
	"fmt"
	"slices"
	"strings"
)

// printModulefile writes Tcl, which both Lmod and Environment Modules read. A module
// is loaded into other people's shells, so it holds the change's own steps rather than their outcome here.
func printModulefile(updates []Update) string {
	var steps []step
	var overrides []Update
	for _, u := range updates {
		if u.Value != nil && u.Name == JournalVariable {
			steps = loadJournal(Environ{u.Name: *u.Value}).steps
		} else if u.Value != nil && strings.HasPrefix(u.Name, "CUENV_") {
			overrides = append(overrides, u)
		}
	}
	var b strings.Builder
	b.WriteString("#%Module1.0\n# Written by cuenv. This is Tcl: its name must not end in .lua.\n")
	for _, s := range slices.Backward(steps) {
		command := "setenv"
		if s.inList {
			command = "prepend-path"
		}
		if s.name == promptVariable {
			fmt.Fprintf(&b, "module-whatis %s\n", quoteTcl(s.value))
		}
		fmt.Fprintf(&b, "%s %s %s\n", command, s.name, quoteTcl(s.value))
	}
	for _, u := range overrides {
		if !slices.ContainsFunc(steps, func(s step) bool { return s.name == u.Name }) {
			fmt.Fprintf(&b, "setenv %s %s\n", u.Name, quoteTcl(*u.Value))
		}
	}
	return b.String()
}

// quoteTcl keeps to ASCII where Tcl can, because Lmod reads a modulefile as Latin-1.
func quoteTcl(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune(`\"$[]`, r):
			b.WriteString(`\` + string(r))
		case r < ' ' || r > '~' && r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
