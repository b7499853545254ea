package tools

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"

	"cuenv/internal/fsutil"
	"cuenv/internal/fsutil/scratch"
	"cuenv/internal/shquote"
)

type generatedFile struct{ name, text string }

// launcher runs the program at target under another name, so that it can lead PATH
// without the rest of /usr/bin. It is a script, since nvcc loses its profile behind a link.
func launcher(name, target string, flags ...string) generatedFile {
	command := shquote.Quote(target)
	for _, flag := range flags {
		command += " " + shquote.Quote(flag)
	}
	return generatedFile{name, "#!/bin/sh\nexec " + command + " \"$@\"\n"}
}

// generatedDir returns a directory that holds these files and no others. Its name
// follows from the contents, so that making it needs no lock.
func (m *Machine) generatedDir(contents []generatedFile) (string, error) {
	id := fnv.New64a()
	for _, f := range contents {
		fmt.Fprint(id, f.name, "\x00", f.text, "\x00")
	}
	name := fmt.Sprintf("launchers/%x", id.Sum64())
	dir := filepath.Join(m.Store.Root, name)
	if err := generate(dir, contents); err == nil {
		return dir, nil
	}
	spare, err := scratch.Spare() // The home may be read-only, as on compute nodes.
	if err != nil {
		return "", err
	}
	dir = filepath.Join(spare, name)
	return dir, generate(dir, contents)
}

// GeneratedFile returns the path of a file of that name that holds text, alone in its directory.
func (m *Machine) GeneratedFile(name, text string) (string, error) {
	dir, err := m.generatedDir([]generatedFile{{name, text}})
	return filepath.Join(dir, name), err
}

func generate(dir string, contents []generatedFile) error {
	if fsutil.Exists(dir) { // A purge may have taken some of its files.
		return writeMissing(dir, contents)
	}
	draft := scratch.Draft(dir)
	defer scratch.Remove(draft)
	if err := cmp.Or(os.MkdirAll(draft, 0o777), writeMissing(draft, contents)); err != nil {
		return err
	}
	if err := os.Rename(draft, dir); err != nil && !fsutil.Exists(dir) {
		return err
	}
	return nil
}

func writeMissing(dir string, contents []generatedFile) error {
	for _, f := range contents {
		path := filepath.Join(dir, f.name)
		if size, there := fsutil.SizeOf(path); !there || size != int64(len(f.text)) {
			if err := fsutil.Replace(path, []byte(f.text), 0o777); err != nil {
				return err
			}
		}
	}
	return nil
}
