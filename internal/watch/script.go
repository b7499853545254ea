package watch

import (
	"cmp"
	"slices"
	"strings"
)

// conditions returns the tests in the words of test(1), with paths quoted. Each has to hold.
// In bash and fish a file that is missing counts as the older one; zsh needs to be asked.
func (s Set) conditions(quote func(string) string, askExistence bool) (conditions []string) {
	for _, t := range s.Tests {
		path, other := word(t.Path, quote), word(cmp.Or(t.TimeFile, t.Target), quote)
		switch t.Kind {
		case Absent:
			conditions = append(conditions, "! -e "+path)
		case Present:
			conditions = append(conditions, "-e "+path)
		case LeadsTo:
			conditions = append(conditions, path+" -ef "+other)
		case Unchanged:
			if askExistence {
				conditions = append(conditions, "-e "+path, "-e "+other)
			}
			conditions = append(conditions, "! "+path+" -nt "+other, "! "+other+" -nt "+path)
		}
	}
	return conditions
}

// word leaves a plain path unquoted, since a shell goes through each quoted character at every prompt.
func word(path string, quote func(string) string) string {
	if strings.HasPrefix(path, "/") && strings.Trim(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+") == "" {
		return path
	}
	return quote(path)
}

// paths lists the watched paths, for a shell that can read a file's time and so compares them by itself.
func (s Set) paths() (paths []string) {
	for _, t := range s.Tests {
		if paths = append(paths, t.Path); t.Target != "" {
			paths = append(paths, t.Target)
		}
	}
	return slices.Compact(paths)
}

func (s Set) quotedPaths(quote func(string) string, separator string) string {
	paths := s.paths()
	for n, path := range paths {
		paths[n] = quote(path)
	}
	return strings.Join(paths, separator)
}

// Script returns the statement that hands the set to a shell's hook.
func (s Set) Script(shell string, quote func(string) string) string {
	switch shell {
	case "bash", "zsh":
		conditions := cmp.Or(strings.Join(s.conditions(quote, shell == "zsh"), " && "), "-n 1")
		project := map[string]string{"bash": "", "zsh": "typeset -g "}[shell] + "_cuenv_project=" + quote(s.Project)
		return project + ";\nfunction _cuenv_holds { [[ " + conditions + " ]]; };\n"
	case "fish":
		return "set -g _cuenv_holds " + strings.Join(slices.Insert(s.conditions(quote, false), 0, ""), " -a ") + ";\n"
	case "tcsh":
		return "set _cuenv_watched = ( " + s.quotedPaths(quote, " ") + " );\n"
	case "nu":
		return "$env._cuenv._cuenv_watched = " + quote(strings.Join(s.paths(), "\n")) + ";\n"
	}
	return "$global:_cuenv_watched = @(" + s.quotedPaths(quote, ", ") + ");\n"
}

// comparesFiles reports whether a shell's tests need withTimeFiles.
func comparesFiles(shell string) bool { return shell == "bash" || shell == "zsh" || shell == "fish" }
