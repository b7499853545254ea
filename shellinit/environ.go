// Package shellinit treats a change of environment as a value that can be
// applied, undone entry by entry, and printed for a shell.
package shellinit

import (
	"maps"
	"os"
	"runtime"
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

// key returns a variable's name as e spells it: on Windows, Path is PATH.
func (e Environ) key(name string) string {
	if runtime.GOOS != "windows" {
		return name
	}
	for spelt := range e {
		if strings.EqualFold(spelt, name) {
			return spelt
		}
	}
	return name
}

// Get returns a variable's value, or "". Unlike indexing, it ignores case on Windows.
func (e Environ) Get(name string) string { return e[e.key(name)] }

// Set gives a variable a value. Unlike assigning, it ignores case on Windows.
func (e Environ) Set(name, value string) { e[e.key(name)] = value }

// List returns the entries of a variable such as PATH.
func (e Environ) List(name string) []string {
	if e.Get(name) == "" {
		return nil
	}
	return strings.Split(e.Get(name), separator)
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
		names[target.key(name)] = true
	}
	for name, value := range target {
		if old, ok := e[name]; !ok || old != value {
			names[name] = true
		}
	}
	for name := range e {
		if target.lookup(name) == nil {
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
	if value, ok := e[e.key(name)]; ok {
		return &value
	}
	return nil
}

func (e Environ) restore(name string, value *string) {
	if value == nil {
		delete(e, e.key(name))
	} else {
		e.Set(name, *value)
	}
}
