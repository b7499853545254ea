package infer

import (
	"context"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"cuenv/internal/fsutil"
)

// rules are the patterns of one .gitignore, and those of the directories above it.
type rules struct {
	dir      string
	patterns []pattern
	above    *rules
	// all is set inside a directory that is ignored, and entered only for its tracked files.
	all bool
}

type pattern struct {
	glob                        string
	negated, dirsOnly, anchored bool
}

// ignores says which files git would not show.
type ignores struct {
	root    string
	tracked func() []string
}

func newIgnores(ctx context.Context, c Clone) *ignores {
	return &ignores{root: c.Root, tracked: sync.OnceValue(func() []string {
		if c.Git == "" {
			return nil
		}
		// A repository's settings can name a program to watch its files. That is all that this command would start.
		out, _ := exec.CommandContext(ctx, c.Git, "-C", c.Root, "-c", "core.fsmonitor=", "ls-files", "-z").Output()
		return slices.Sorted(strings.SplitSeq(string(out), "\x00"))
	})}
}

// excluded returns the rules that a repository keeps for itself.
func (g *ignores) excluded() *rules { return g.read(".", ".git/info/exclude", nil) }

func (g *ignores) read(dir, name string, above *rules) *rules {
	text, _ := fsutil.Direct.ReadLongText(filepath.Join(g.root, dir, name)) // git too goes on without it.
	r := &rules{dir: dir, above: above, all: above != nil && above.all}
	for line := range strings.Lines(text) {
		var p pattern
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirsOnly = strings.CutSuffix(line, "/")
		p.glob, p.anchored = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/")), strings.Contains(line, "/")
		if strings.HasSuffix(p.glob, "/**") { // To git that is what lies inside, and not the directory.
			p.glob += "/*"
		}
		r.patterns = append(r.patterns, p)
	}
	return r
}

// inside returns the rules for what a directory holds.
func (g *ignores) inside(above *rules, dir string) *rules {
	if above.match(dir, true) {
		return &rules{all: true}
	}
	return above
}

// hides reports whether a path is ignored, and neither is nor holds a tracked file.
func (g *ignores) hides(r *rules, name string, isDir bool) bool {
	if !r.match(name, isDir) {
		return false
	}
	if isDir {
		name += "/"
	}
	tracked := g.tracked()
	at, found := slices.BinarySearch(tracked, name)
	return !found && (!isDir || at == len(tracked) || !strings.HasPrefix(tracked[at], name))
}

// match goes by the last pattern that matches, in the nearest file that has one.
func (r *rules) match(name string, isDir bool) bool {
	if r.all {
		return true
	}
	for base := path.Base(name); r != nil; r = r.above {
		for _, p := range slices.Backward(r.patterns) {
			subject := base
			if p.anchored {
				subject = strings.TrimPrefix(name, r.dir+"/")
			}
			if (isDir || !p.dirsOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
				return !p.negated
			}
		}
	}
	return false
}
