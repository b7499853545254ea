package tools

import (
	"fmt"
	"path/filepath"

	"cuenv/internal/cuda"
	"cuenv/internal/hostcc"
	"cuenv/versions"
)

// addHostCompiler gives nvcc a gcc that it accepts, unless the user has chosen one.
func (a *Activation) addHostCompiler(toolkit versions.Installation) error {
	p := a.machine.pairingFor(toolkit)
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
		a.notice(fmt.Errorf(`%s may not compile: %s, and gcc = "system" forbids another`, toolkit, reason), "run `cuenv use gcc@%s`", p.suggested)
		return nil
	}
	gcc, found, err := p.pick(a.Selection)
	if err != nil {
		return err
	}
	if !found {
		a.notice(fmt.Errorf("%s needs another gcc: %s", toolkit, reason), "run `cuenv install`")
		return nil
	}
	if err := CheckPrograms(gcc); err != nil {
		return err
	}
	bin, err := a.machine.compilerBin(gcc, toolkit)
	if err != nil {
		return err
	}
	a.Active = append(a.Active, Active{Installation: gcc, PickedFor: "nvcc"})
	switch {
	case cuda.ReadsCCBIN(toolkit.Version):
		a.Change.Set("NVCC_CCBIN", filepath.Join(bin, "g++"))
	case toolkit.Kind == versions.Installed:
		a.Change.Set(cuda.GCCVariable, bin)
	case p.wrapper.Tries(gcc.Version):
		return a.nameForWrapper(toolkit, gcc, bin)
	default: // An older toolkit that is not ours to edit takes its gcc from PATH alone.
		a.Change.Prepend("PATH", bin)
	}
	return nil
}

// nameForWrapper puts a gcc on PATH as gcc-N and g++-N, if the toolkit's own gcc is a script that looks for those.
func (a *Activation) nameForWrapper(toolkit, gcc versions.Installation, bin string) error {
	if !wrapperOf(toolkit).Tries(gcc.Version) {
		return nil
	}
	series := "-" + string(hostcc.Series(gcc.Version))
	dir, err := a.machine.generatedDir([]generatedFile{launcher("gcc"+series, filepath.Join(bin, "gcc")), launcher("g++"+series, filepath.Join(bin, "g++"))})
	a.Change.Prepend("PATH", dir)
	return err
}

func (a *Activation) warnAboutPin(p pairing) {
	gcc, found, _ := a.machine.Chosen(a.Selection, GCC) // A failure is reported when gcc's turn comes.
	switch {
	case !found:
	case p.objection(gcc.Version) != "":
		a.notice(fmt.Errorf("%s may not compile: the pinned %s %s", p.toolkit, gcc, p.objection(gcc.Version)), "run `cuenv use gcc@%s`", p.suggested)
	case p.passesOver(gcc.Version):
		a.notice(fmt.Errorf("%s has a gcc of its own, which plain nvcc takes before the pinned %s", p.toolkit, gcc), `pass -ccbin "$CXX"; CMake does so by itself`)
	case p.sealed != "" && gcc.Kind != versions.Installed:
		a.notice(fmt.Errorf("%s may not compile with the system's %s: %s", p.toolkit, gcc, p.sealed),
			"run `cuenv install gcc@%s`, which brings its own", hostcc.Series(gcc.Version))
	}
}
