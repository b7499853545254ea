// Package shellinit treats a change of environment as a value that can be
// applied, undone entry by entry, and printed for a shell.
package shellinit

import (
	"maps"
	"os"
	"slices"
	"strings"
)

const separator = string(os.PathListSeparator)

// Environ is a process's environment, by variable name.
type Environ map[string]string

// ParseEnviron reads the NAME=value pairs of os.Environ.
func ParseEnviron(pairs []string) Environ {
	env := make(Environ, len(pairs))
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

// Get returns a variable's value, or "".
func (e Environ) Get(name string) string { return e[name] }

// List returns the entries of a variable such as PATH.
func (e Environ) List(name string) []string {
	if e[name] == "" {
		return nil
	}
	return strings.Split(e[name], separator)
}

// Pairs returns the environment in the form that starting a program takes.
func (e Environ) Pairs() []string {
	pairs := make([]string, 0, len(e))
	for name, value := range e {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

// Update gives a variable a value, or removes it if Value is nil.
type Update struct {
	Name  string
	Value *string
}

// Updates lists, sorted by name, what turns e into target. The variables named
// in always are listed even where they are equal.
func (e Environ) Updates(target Environ, always ...string) []Update {
	names := map[string]bool{}
	for _, name := range always {
		names[name] = true
	}
	for name, value := range target {
		if old, ok := e[name]; !ok || old != value {
			names[name] = true
		}
	}
	for name := range e {
		if _, ok := target[name]; !ok {
			names[name] = true
		}
	}
	var updates []Update
	for _, name := range slices.Sorted(maps.Keys(names)) {
		updates = append(updates, Update{Name: name, Value: target.lookup(name)})
	}
	return updates
}

func (e Environ) lookup(name string) *string {
	if value, ok := e[name]; ok {
		return &value
	}
	return nil
}

func (e Environ) restore(name string, value *string) {
	if value == nil {
		delete(e, name)
	} else {
		e[name] = *value
	}
}
