package resolve

import (
	"fmt"
	"path/filepath"

	"cuenv/internal/cuda"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// addCompilerFor gives nvcc a compiler that it accepts, unless the user has chosen one.
func (a *Activation) addCompilerFor(toolkit versions.Installation) error {
	p := a.inventory.pairingFor(toolkit, tools.Playing(tools.HostCompiler, a.Selection))
	pin := a.Selection.Choice(p.kind.Name)
	if pin.Version != versions.System {
		a.warnAboutPin(p)
		return nil
	}
	reason := p.againstSystem()
	if reason == "" {
		return nil
	}
	if pin.Origin != versions.FromSystem && cuda.Bearable(reason) {
		return nil
	}
	if pin.Origin != versions.FromSystem {
		a.notice(fmt.Errorf(`%s may not compile: %s, and %s = "system" forbids another`, toolkit, reason, pin.Tool),
			"run `cuenv use %s`", p.advice())
		return nil
	}
	picked, found, err := p.pick(a.Selection)
	if err != nil {
		return err
	}
	if !found {
		if !cuda.Bearable(reason) {
			a.notice(fmt.Errorf("%s needs another %s: %s", toolkit, pin.Tool, reason), "run `cuenv install`")
		}
		return nil
	}
	if err := a.inventory.CheckPrograms(picked); err != nil {
		return err
	}
	a.addPickedCompiler(p, picked)
	if a.Selection.For == versions.Torch {
		a.notice(fmt.Errorf("PyTorch will not build extensions with the picked %s, which serves nvcc alone", picked),
			"run `cuenv use --for torch`, which pins one")
	}
	return nil
}

// addPickedCompiler hands a compiler to nvcc alone, as far as the toolkit allows that.
func (a *Activation) addPickedCompiler(p pairing, picked versions.Installation) {
	bin := a.compilerBin(p.kind, picked, p.toolkit)
	a.Active = append(a.Active, Active{Installation: picked, PickedFor: "nvcc"})
	a.Change.Set(cuda.HostVariable, filepath.Join(bin, p.kind.Compiler.CXX))
	a.addCompilerRuntime(p.kind, picked)
	a.tellCompilerCaches(picked)
	switch {
	case cuda.ReadsCCBIN(p.toolkit.Version):
		a.Change.Set("NVCC_CCBIN", filepath.Join(bin, p.kind.Compiler.CXX))
		a.launchForeignNVCC(p.toolkit)
	case p.toolkit.Kind == versions.Installed:
		a.Change.Set(cuda.GCCVariable, bin)
	case p.wrapper.Tries(picked.Version):
		a.nameForWrapper(p.kind, picked, bin)
	default: // An older toolkit that is not ours to edit takes its compiler from PATH alone.
		a.Change.Prepend("PATH", bin)
	}
}

// launchForeignNVCC lets -ccbin g++ mean the picked compiler, for a toolkit whose nvcc is not cuenv's script.
func (a *Activation) launchForeignNVCC(toolkit versions.Installation) {
	if home := a.inventory.Home(toolkit.Path); toolkit.Kind != versions.Installed && !home.Shared() {
		a.Change.Lead("PATH", a.generate(store.File{Name: "nvcc", Text: home.NVCCLauncher(toolkit.Version)}))
	}
}

// tellCompilerCaches makes a picked compiler count for ccache and sccache, which take nvcc's to be the one on PATH.
// ccache hashes COMPILER_PATH, where a directory that has no programs changes nothing else.
func (a *Activation) tellCompilerCaches(picked versions.Installation) {
	a.Change.Prepend("COMPILER_PATH", a.generate(store.File{Name: "picked", Text: picked.String() + "\n"}))
}

// addPinnedCompiler makes a compiler the whole project's.
func (a *Activation) addPinnedCompiler(kind tools.Tool, i versions.Installation) {
	var served versions.Installation
	if active, ok := a.Playing(tools.Toolkit); ok && WantsCompiler(a.Selection) {
		served = active.Installation
	}
	bin := a.compilerBin(kind, i, served)
	if a.inventory.wrapperOf(served, kind).Tries(i.Version) {
		a.nameForWrapper(kind, i, bin)
	}
	a.Change.Prepend("PATH", bin)
	if tools.Playing(tools.HostCompiler, a.Selection).Name != kind.Name { // Of two pinned kinds, only the first serves nvcc.
		return
	}
	cxx := filepath.Join(bin, kind.Compiler.CXX)
	a.Change.Set("CC", filepath.Join(bin, kind.Compiler.C))
	a.Change.Set("CXX", cxx)
	a.Change.Set("CUDAHOSTCXX", cxx)
	if served.Kind == versions.Installed {
		a.Change.Set(cuda.HostVariable, cxx)
	}
	a.addCompilerRuntime(kind, i)
	// nvcc finds the default kind on PATH, unless this variable is set, as some distributions do for everyone.
	if a.inventory.World.Getenv("NVCC_CCBIN") != "" || !kind.Compiler.Default {
		a.Change.Set("NVCC_CCBIN", cxx)
	}
}

// compilerBin returns a directory with the compiler under its plain names, in the mode that suits the toolkit.
func (a *Activation) compilerBin(kind tools.Tool, i, toolkit versions.Installation) string {
	inv, c := a.inventory, kind.Compiler
	plainNames := func(cc, cxx string, flags ...string) string {
		return a.generate(launcher(c.C, cc, flags...), launcher("cc", cc, flags...),
			launcher(c.CXX, cxx, flags...), launcher("c++", cxx, flags...))
	}
	switch {
	case i.Kind != versions.Installed || c.Bin == nil:
		return plainNames(kind.Command(i, c.C), kind.Command(i, c.CXX))
	case inv.unreadableGlibc(toolkit) == "":
		return c.Bin(i, false)
	case inv.Home(toolkit.Path).Shared(): // Its files lie among the system's, which a sealed compiler does not see.
		headers, libraries := filepath.Join(toolkit.Path, "include"), filepath.Join(toolkit.Path, "lib", inv.Host.Multiarch())
		return plainNames(filepath.Join(c.Bin(i, true), c.C), filepath.Join(c.Bin(i, true), c.CXX), "-idirafter", headers, "-L"+libraries)
	}
	return c.Bin(i, true)
}

// nameForWrapper puts a compiler on PATH by names such as g++-10, which a distribution's toolkit looks for.
func (a *Activation) nameForWrapper(kind tools.Tool, i versions.Installation, bin string) {
	c, series := kind.Compiler, "-"+string(kind.Series(i.Version))
	a.Change.Prepend("PATH", a.generate(launcher(c.C+series, filepath.Join(bin, c.C)), launcher(c.CXX+series, filepath.Join(bin, c.CXX))))
}

func (a *Activation) warnAboutPin(p pairing) {
	pinned, found, _ := a.inventory.Chosen(a.Selection, p.kind.Name) // Activating the compiler reports any error.
	switch {
	case !found:
	case p.objection(pinned.Version) != "":
		a.notice(fmt.Errorf("%s may not compile: the pinned %s %s", p.toolkit, pinned, p.objection(pinned.Version)),
			"run `cuenv use %s`", p.advice())
	case !p.kind.Compiler.Default:
	case p.passesOver(pinned.Version):
		a.notice(fmt.Errorf("%s has a gcc of its own, which plain nvcc takes before the pinned %s", p.toolkit, pinned),
			`pass -ccbin "$CXX"; CMake does so by itself`)
	case p.sealed != "" && pinned.Kind != versions.Installed:
		a.notice(fmt.Errorf("%s may not compile with the system's %s: %s", p.toolkit, pinned, p.sealed),
			"run `cuenv install %s`, which brings its own", p.kind.At(p.kind.Series(pinned.Version)))
	}
}

// Sealed reports whether the compiler in use builds against its own old glibc.
func (a *Activation) Sealed() bool {
	compiler, using := a.Playing(tools.HostCompiler)
	toolkit, _ := a.Playing(tools.Toolkit)
	return using && compiler.Kind == versions.Installed && tools.Named(compiler.Tool).Compiler.Bin != nil &&
		a.inventory.unreadableGlibc(toolkit.Installation) != ""
}
