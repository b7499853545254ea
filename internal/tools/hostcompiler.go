package tools

import (
	"fmt"
	"path/filepath"

	"cuenv/internal/compiler"
	"cuenv/internal/toolkit"
	"cuenv/versions"
)

// addHostCompiler gives nvcc a gcc that it accepts, unless the user has chosen one.
func (a *Activation) addHostCompiler(cuda versions.Installation) error {
	p := a.machine.pairingFor(cuda)
	pin := a.Selection.Choice(GCC)
	if pin.Version != versions.System {
		a.warnAboutPin(p)
		return nil
	}
	reason := p.againstSystem()
	if reason == "" {
		return nil
	}
	if pin.Origin != versions.FromSystem {
		a.notice(fmt.Errorf(`%s may not compile: %s, and gcc = "system" forbids another`, cuda, reason), "run `cuenv use gcc@%s`", p.suggested)
		return nil
	}
	gcc, found, err := p.pick(a.Selection)
	if err != nil {
		return err
	}
	if !found {
		a.notice(fmt.Errorf("%s needs another gcc: %s", cuda, reason), "run `cuenv install`")
		return nil
	}
	if err := CheckPrograms(gcc); err != nil {
		return err
	}
	bin, err := a.machine.compilerBin(gcc, cuda)
	if err != nil {
		return err
	}
	a.Active = append(a.Active, Active{Installation: gcc, PickedFor: "nvcc"})
	switch {
	case toolkit.ReadsCCBIN(cuda.Version):
		a.Change.Set("NVCC_CCBIN", filepath.Join(bin, "g++"))
	case cuda.Kind == versions.Installed:
		a.Change.Set(toolkit.GCCVariable, bin)
	case p.wrapper.Tries(gcc.Version):
		return a.nameForWrapper(cuda, gcc, bin)
	default: // An older toolkit that is not ours to edit takes its gcc from PATH alone.
		a.Change.Prepend("PATH", bin)
	}
	return nil
}

// nameForWrapper puts a gcc on PATH as gcc-N and g++-N, if the toolkit's own gcc is a script that looks for those.
func (a *Activation) nameForWrapper(cuda, gcc versions.Installation, bin string) error {
	if !wrapperOf(cuda).Tries(gcc.Version) {
		return nil
	}
	series := "-" + string(compiler.Series(gcc.Version))
	dir, err := a.machine.generatedDir([]generatedFile{launcher("gcc"+series, filepath.Join(bin, "gcc")), launcher("g++"+series, filepath.Join(bin, "g++"))})
	a.Change.Prepend("PATH", dir)
	return err
}

func (a *Activation) warnAboutPin(p pairing) {
	gcc, found, _ := a.machine.Chosen(a.Selection, GCC) // A failure is reported when gcc's turn comes.
	switch {
	case !found:
	case p.objection(gcc.Version) != "":
		a.notice(fmt.Errorf("%s may not compile: the pinned %s %s", p.cuda, gcc, p.objection(gcc.Version)), "run `cuenv use gcc@%s`", p.suggested)
	case p.passesOver(gcc.Version):
		a.notice(fmt.Errorf("%s has a gcc of its own, which plain nvcc takes before the pinned %s", p.cuda, gcc), `pass -ccbin "$CXX"; CMake does so by itself`)
	case p.sealed != "" && gcc.Kind != versions.Installed:
		a.notice(fmt.Errorf("%s may not compile with the system's %s: %s", p.cuda, gcc, p.sealed),
			"run `cuenv install gcc@%s`, which brings its own", compiler.Series(gcc.Version))
	}
}
