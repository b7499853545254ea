package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/infer"
	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// ErrNoProject is a request to read a project, in a directory that holds everything else instead.
var ErrNoProject = errors.New("this directory is no project")

// holdsEverything reports whether a directory is the home or one above it, which would take long to read and tell nothing.
func (m *Manager) holdsEverything(dir string) bool {
	return dir == filepath.Dir(dir) || fsutil.Within(dir, fsutil.Real(m.ws.Config.Home))
}

func (m *Manager) readFiles(ctx context.Context) (infer.Findings, error) {
	root := m.cloneDir()
	defer m.ui.Remind("reading %s", m.Tilde(root))()
	git := fsutil.Direct.FirstProgram(slices.DeleteFunc(m.ws.World.List("PATH"), func(dir string) bool {
		return !filepath.IsAbs(dir) || !m.holdsEverything(root) && fsutil.Within(root, fsutil.Real(dir))
	}), "git")
	return infer.Clone{Root: root, Git: git, Shallow: m.holdsEverything(root)}.Read(ctx)
}

// readClone returns what the project's files and its Python environment say.
func (m *Manager) readClone(ctx context.Context) (infer.Findings, error) {
	found, err := m.readFiles(ctx)
	getenv := m.ws.World.Getenv
	python := infer.PythonOf(m.inventory().Host, getenv, m.cloneDir())
	// conda's base is active in every shell of many users, and so says nothing of a project that names no framework.
	if getenv("CONDA_DEFAULT_ENV") == "base" && python.Prefix == getenv("CONDA_PREFIX") && len(found.Frameworks) == 0 {
		return found, err
	}
	if python.Prefix == "" && found.Extension {
		python = m.inventory().Host.SystemPython(getenv)
	}
	return found.With(infer.ReadPython(python)), err
}

// readFramework returns the evidence of one framework: the installed one, or else the one that the project's files name.
func (m *Manager) readFramework(ctx context.Context, name versions.Framework) (infer.Findings, error) {
	python := infer.PythonInUse(m.inventory().Host, m.ws.World.Getenv, m.cloneDir())
	found, title := infer.ReadPython(python).For(name), infer.Title(name)
	if framework, installed := found.Framework(name); installed && framework.CUDA != "" {
		m.ui.Say("the %s in %s was built with CUDA %s", title, m.Tilde(python.Prefix), framework.CUDA)
		return found, nil
	} else if installed && framework.Dir != "" {
		return found, fault.WithHint(fmt.Errorf("the %s in %s was built without CUDA", title, python.Prefix), "install a CUDA build of it")
	}
	files, err := m.readFiles(ctx)
	if _, named := files.Framework(name); err != nil || named && len(files.For(name).Wishes) > 0 {
		return files.For(name), err
	}
	return found, fault.WithHint(noFrameworkError{fmt.Errorf("there is no %s in %s", title,
		cmp.Or(python.Prefix, "any active Python environment"))},
		"activate the environment that has it, or install it in the project's .venv")
}

type noFrameworkError struct{ error }

// largeDownload is the size from which it is worth saying what --profile auto would save.
const largeDownload = 500e6

func (m *Manager) mentionSaving(ctx context.Context, order install.Order) {
	if profile := order.Selection.Profile; profile != "" && profile != versions.ProfileDefault || order.Selection.LockFile != "" {
		return
	}
	whole, err := m.preview(ctx, order) // Installing reports any error.
	if err != nil || install.TotalSize(whole) < largeDownload || whole[0].Tool != tools.For(tools.Toolkit).Name {
		return
	}
	found, _ := m.readClone(ctx)
	order.Selection.Profile = versions.ProfileMinimal
	order.Selection.Components = slices.Concat(order.Selection.Components, namesOf(found.Needs(whole[0].Version, found.Serves()).Components))
	if least, err := m.preview(ctx, order); err == nil && install.TotalSize(least) < install.TotalSize(whole) {
		m.ui.Say("`--profile auto` would save %s of these %s, by taking only what the sources here use",
			ui.Size(install.TotalSize(whole)-install.TotalSize(least)), ui.Size(install.TotalSize(whole)))
	}
}

// preview returns what ensure would fetch.
func (m *Manager) preview(ctx context.Context, order install.Order) ([]install.Download, error) {
	installer, err := m.installer()
	if err == nil && order.Lock == nil {
		order.Lock, err = m.lockedEntries(ctx, order.Selection)
	}
	if err != nil {
		return nil, err
	}
	return installer.Preview(ctx, order)
}

func namesOf(uses []infer.Use) (names []string) {
	for _, use := range uses {
		names = append(names, use.Name)
	}
	return names
}
