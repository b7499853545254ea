package shellinit

import (
	"fmt"
	"strings"

	"cuenv/internal/fault"
	"cuenv/versions"
)

// Shell is a shell that cuenv can hook into.
type Shell struct {
	name string
	syntax
	hookScript string
	// rcFile returns the user's own start-up file.
	rcFile func(home string, env Environ) string
	// rcLine is a format that takes the quoted program and the shell's name.
	rcLine string
}

// syntax holds how a shell's statements are written.
type syntax struct {
	quote func(text string) string
	// export, assign and unset are formats that take a name, and the first two a quoted value.
	export, assign, unset string
	// expansion is a format that expands the named variable inside double quotes, set or not.
	expansion string
}

func shells() []Shell { return []Shell{bash(), zsh(), fish()} }

// ShellNames lists the shells that have a hook.
func ShellNames() []string {
	var names []string
	for _, s := range shells() {
		names = append(names, s.name)
	}
	return names
}

// FindShell returns the shell of that name.
func FindShell(name string) (Shell, error) {
	for _, s := range shells() {
		if s.name == strings.ToLower(name) {
			return s, nil
		}
	}
	return Shell{}, fault.WithHint(fmt.Errorf("cuenv has no hook for %q", name),
		"the shells are %s", strings.Join(ShellNames(), ", "))
}

// Script returns the statements that make the updates.
func (s syntax) Script(updates []Update) string {
	var b strings.Builder
	for _, u := range updates {
		if u.Value == nil {
			fmt.Fprintf(&b, s.unset+"\n", u.Name)
		} else {
			fmt.Fprintf(&b, s.export+"\n", u.Name, s.quote(*u.Value))
		}
	}
	return b.String()
}

// Assign returns the statement that sets a variable of the shell alone, not of its children.
func (s syntax) Assign(name, value string) string {
	return fmt.Sprintf(s.assign+"\n", name, s.quote(value))
}

// Hook describes the cuenv that a hook calls.
type Hook struct {
	Program string   // the cuenv binary
	ShimDir string   // put on PATH if it is not there
	Inputs  []string // variables whose change can change the environment
}

// Init returns the script that installs the hook.
func (s Shell) Init(h Hook) string {
	inputs := make([]string, len(h.Inputs))
	for i, name := range h.Inputs {
		inputs[i] = fmt.Sprintf(s.expansion, name)
	}
	return strings.NewReplacer(
		"@PROGRAM@", s.quote(h.Program),
		"@SHIM_DIR@", s.quote(h.ShimDir),
		"@INPUTS@", strings.Join(inputs, "|"),
		"@PROJECT_FILE@", versions.ProjectFile,
		"@VERSION_FILE@", versions.VersionFile,
		"@LOCK_FILE@", versions.LockFile,
	).Replace(s.hookScript)
}
