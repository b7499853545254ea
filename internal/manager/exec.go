package manager

import (
	"errors"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/proc"
	"cuenv/internal/resolve"
	"cuenv/internal/store"
	"cuenv/shellinit"
	"cuenv/versions"
)

// enter returns the environment here, with specs on top. It shows notices unless the hook has shown them for this very selection.
func (m *Manager) enter(specs ...versions.Spec) (shellinit.Environ, *resolve.Activation, error) {
	selection, err := m.ws.Select(specs...)
	if err != nil {
		return nil, nil, err
	}
	env, activation, err := m.ws.Enter(selection)
	if err == nil && !activation.Change.InEffect(m.ws.World.Inherited()) {
		for _, notice := range activation.Notices {
			m.ui.Warn(notice)
		}
	}
	return env, activation, err
}

// HookedVariable is set by a shell's hook for the cuenv that it calls.
const HookedVariable = "_CUENV_HOOKED"

// Launch is a program, and the environment to run it in.
type Launch struct {
	Program string
	Env     shellinit.Environ
}

// Exec readies a command for running with specs on top of what is selected here.
// Its versions are safe from pruning for as long as this process, or the program that it becomes, runs.
func (m *Manager) Exec(specs []versions.Spec, command string) (Launch, error) {
	env, activation, err := m.enter(specs...)
	if err != nil {
		return Launch{}, err
	}
	program, err := proc.Which(fsutil.Direct, command, env, activation)
	if err != nil {
		return Launch{}, err
	}
	for _, active := range activation.Active {
		if active.Kind == versions.Installed && !active.Shared && store.Owns(m.store(), active.Installation) {
			store.Use(m.store(), active.Installation)
		}
	}
	delete(env, HookedVariable)
	return Launch{Program: program, Env: env}, nil
}

// Which returns the real program that a command runs here.
func (m *Manager) Which(command string) (string, error) {
	env, activation, err := m.enter()
	if err != nil {
		return "", err
	}
	path, err := proc.Which(fsutil.Direct, command, env, activation)
	if err != nil { // A new error, since status 127 is for commands that were to be run.
		return "", fault.WithHint(errors.New(err.Error()), "%s", fault.Hint(err))
	}
	return path, nil
}

// Env returns the whole change for specs on top of what is selected here. It includes
// what a hook has applied already, since the result may be used elsewhere.
func (m *Manager) Env(specs []versions.Spec) ([]shellinit.Update, error) {
	env, activation, err := m.enter(specs...)
	if err != nil {
		return nil, err
	}
	names := activation.Change.Names()
	if len(names) > 0 {
		names = append(names, shellinit.JournalVariable)
	}
	return m.ws.World.Inherited().Updates(env, names...), nil
}
