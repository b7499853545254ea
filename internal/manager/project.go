package manager

import (
	"cmp"
	"path/filepath"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// projectDir returns where a choice that is made here belongs.
func (m *Manager) projectDir() string { return versions.ProjectDir(m.ws.Dir, m.ws.Config.Home) }

// noteHere records what this directory's files select now, so that pruning keeps it.
func (m *Manager) noteHere() {
	if selection, err := m.ws.FileSelector().Select(m.ws.Dir); err == nil {
		m.ws.NoteUses(m.inventory().Activate(m.inventory().Narrow(selection)))
	}
}

// checkWrites refuses files of the project at dir that a link would lead out of it.
func (m *Manager) checkWrites(dir string, names ...string) error {
	for _, name := range names {
		if err := fsutil.StaysInProject(filepath.Join(dir, name), dir, m.ws.Config.Home); err != nil {
			return err
		}
	}
	return nil
}

// checkOutput is checkWrites for a path that the user named. Only one that seems to lie below the working directory is judged.
func (m *Manager) checkOutput(path string) error {
	if !filepath.IsLocal(path) || !m.inRepository() {
		return nil
	}
	return m.checkWrites(m.ws.Dir, path)
}

func (m *Manager) inRepository() bool {
	for dir := m.ws.Dir; dir != filepath.Dir(dir) && !fsutil.Direct.Same(dir, m.ws.Config.Home); dir = filepath.Dir(dir) {
		if fsutil.Direct.Exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}

// withContent returns a selection with the flags' profile, if they name one, and with their components added.
func withContent(s versions.Selection, flags versions.Options) (versions.Selection, error) {
	s.Profile = cmp.Or(flags.Profile, s.Profile)
	s.Components = slices.Concat(s.Components, flags.Components)
	return s, cuda.CheckComponents(s.Components)
}

func selectedSpecs(s versions.Selection) (specs []versions.Spec) {
	for _, choice := range s.Choices {
		if choice.Version != versions.System {
			specs = append(specs, choice.Spec)
		}
	}
	return specs
}
