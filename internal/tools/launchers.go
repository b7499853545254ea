package tools

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"

	"cuenv/internal/files"
	"cuenv/internal/shquote"
)

// launcher runs the program at target under another name.
type launcher struct{ name, target string }

// launcherDir returns a directory that holds these programs and no others, so
// that they can lead PATH without the rest of /usr/bin. They are scripts, since
// nvcc loses its profile behind a link. The name follows from the contents, so
// that making it needs no lock.
func (m *Machine) launcherDir(launchers []launcher) (string, error) {
	id := fnv.New64a()
	for _, l := range launchers {
		fmt.Fprint(id, l.name, "\x00", l.target, "\x00")
	}
	dir := filepath.Join(m.Store.Root, "launchers", fmt.Sprintf("%x", id.Sum64()))
	if files.Exists(dir) {
		return dir, nil
	}
	draft := fmt.Sprintf("%s.%d", dir, os.Getpid())
	defer os.RemoveAll(draft)
	for _, l := range launchers {
		script := "#!/bin/sh\nexec " + shquote.Quote(l.target) + " \"$@\"\n"
		if err := files.Replace(filepath.Join(draft, l.name), []byte(script), 0o777); err != nil {
			return "", err
		}
	}
	if err := os.Rename(draft, dir); err != nil && !files.Exists(dir) {
		return "", err
	}
	return dir, nil
}
