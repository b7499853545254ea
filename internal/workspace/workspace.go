// Package workspace joins the settings, the machine and the working directory:
// the one starting point of commands, the hook and shims.
package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/cache"
	"cuenv/internal/config"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/hostcc"
	"cuenv/internal/record"
	"cuenv/internal/replay"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Workspace is cuenv's view from one process.
type Workspace struct {
	*tools.Machine
	Config config.Config
	// Inherited is the environment as it was handed over, perhaps with an earlier change in it.
	Inherited shellinit.Environ
	Dir       string
}

// Open reads the settings.
func Open(env shellinit.Environ) (*Workspace, error) {
	c, err := config.Load(env.Get)
	if err != nil {
		return nil, err
	}
	cache.Dir(c.Cache).ForgetOldAnswers()
	machine := &tools.Machine{
		Store:  versions.Store{Root: c.Root},
		Host:   host.At(c.HostRoot),
		Prober: hostcc.Prober{Cache: c.Cache},
		Env:    shellinit.Undo(env),
	}
	for _, root := range c.SharedRoots {
		machine.Shared = append(machine.Shared, versions.Store{Root: root})
	}
	return &Workspace{Machine: machine, Config: c, Inherited: env, Dir: workingDir(env)}, nil
}

// workingDir stands in for a removed directory with the nearest one above it.
func workingDir(env shellinit.Environ) string {
	if dir, err := os.Getwd(); err == nil {
		return dir
	}
	dir := env["PWD"]
	if !filepath.IsAbs(dir) {
		return ""
	}
	for !fsutil.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// Selector returns the selector for this environment.
func (w *Workspace) Selector() versions.Selector {
	return versions.Selector{Tools: tools.Names(), Getenv: w.Inherited.Get, GlobalFile: w.Store.GlobalFile(), Platform: w.Host.Platform()}
}

// Select returns what is wanted here, with specs on top.
func (w *Workspace) Select(specs ...versions.Spec) (versions.Selection, error) {
	selection, err := w.Selector().Select(w.Dir)
	return w.Narrow(selection.With(specs...)), err
}

// NoteProject makes a selection's project a known one, whose versions are safe from pruning.
func (w *Workspace) NoteProject(selection versions.Selection) {
	store.NoteProject(w.Store, selection.Project)
}

// Enter returns the environment for running programs under a selection. Choices
// from arguments stay in it as overrides, so that shims and hooks further down agree.
func (w *Workspace) Enter(selection versions.Selection) (shellinit.Environ, *tools.Activation, error) {
	activation := w.Activate(selection)
	w.NoteUses(activation)
	if err := activation.Err(); err != nil {
		return nil, nil, err
	}
	env := activation.Change.Apply(w.Inherited)
	for _, choice := range selection.Choices {
		if choice.Origin == versions.FromArgument {
			env.Set(choice.Variable(), string(choice.Version))
		}
	}
	return env, activation, nil
}

// Inputs lists the variables that selection and activation read. PATH decides which gcc is the system's.
func Inputs() []string {
	inputs := slices.Concat([]string{"PATH", "NVCC_CCBIN", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}, config.PlaceVariables(), host.PythonVariables())
	for _, name := range tools.Names() {
		inputs = append(inputs, versions.Spec{Tool: name}.Variable())
	}
	return inputs
}

// Remember keeps an answer for replay. It came of applying change, which made updates, and may have used other variables also.
func (w *Workspace) Remember(r *record.Recording, answer replay.Answer, change shellinit.Change, updates []shellinit.Update, also ...string) {
	involved := slices.Concat(Inputs(), config.ShapingVariables(), change.Names(), shellinit.Applied(w.Inherited).Names(), also)
	involved = append(involved, shellinit.JournalVariable)
	for _, u := range updates {
		involved = append(involved, u.Name)
		if u.Value == nil {
			answer.Edits = append(answer.Edits, u.Name)
		} else {
			answer.Edits = append(answer.Edits, u.Name+"="+*u.Value)
		}
	}
	r.Keep(w.Config.Cache, answer, involved)
}

// CheckWrites refuses files of the project at dir that a link would lead out of it.
func (w *Workspace) CheckWrites(dir string, names ...string) error {
	for _, name := range names {
		if err := fsutil.StaysInProject(filepath.Join(dir, name), dir, w.Config.Home); err != nil {
			return err
		}
	}
	return nil
}

// CheckOutput is CheckWrites for a path that the user named. Only one that seems to lie below the working directory is judged.
func (w *Workspace) CheckOutput(path string) error {
	if !filepath.IsLocal(path) || !w.inRepository() {
		return nil
	}
	return w.CheckWrites(w.Dir, path)
}

func (w *Workspace) inRepository() bool {
	for dir := w.Dir; dir != filepath.Dir(dir) && !fsutil.Same(dir, w.Config.Home); dir = filepath.Dir(dir) {
		if fsutil.Exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}
