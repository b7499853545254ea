package tools

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/compiler"
	"cuenv/internal/files"
	"cuenv/versions"
)

// GCC names the host compiler's tool. An installed gcc's Path is its tree; any other's is its gcc program.
const GCC = "gcc"

const trialProgram = `#include <iostream>
int main() { std::cout << "hello" << std::endl; }
`

func gcc() Tool {
	return Tool{
		Name:      GCC,
		LinuxOnly: true,
		Series:    compiler.Series,
		Known:     []versions.Version{"4.4", "4.5", "4.6", "4.7", "4.8", "4.9", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16"},
		Commands:  []string{"gcc", "g++"},
		Command:   gccCommand,
		Discover:  discoverCompilers,
		Adopt:     adoptCompiler,
		Activate:  activateCompiler,
		Trial:     &Trial{What: "a test program", Command: "g++", File: "program.cpp", Source: trialProgram},
	}
}

func gccCommand(i versions.Installation, name string) string {
	if i.Kind == versions.Installed {
		return filepath.Join(compiler.Host.Bin(i.Path), name)
	}
	return compiler.Sibling(i.Path, name)
}

func discoverCompilers(m *Machine, prefix versions.Version) []versions.Installation {
	dirs := append(m.Env.List("PATH"), m.Host.Path("/usr/bin"))
	dirs = append(dirs, files.Glob(m.Host.Root, "opt/rh/*toolset-*/root/usr/bin")...)
	dirs = slices.DeleteFunc(dirs, m.InAStore)

	var found []versions.Installation
	for _, c := range m.Prober.Find(dirs, prefix) {
		found = append(found, versions.Installation{Tool: GCC, Version: c.Version, Kind: versions.Found, Path: c.CC})
	}
	return found
}

// adoptCompiler takes a gcc or g++ program, its directory, or the prefix above that.
func adoptCompiler(_ context.Context, m *Machine, path string) (versions.Installation, bool, error) {
	for _, program := range []string{filepath.Join(path, "bin", "gcc"), filepath.Join(path, "gcc"), path} {
		name := filepath.Base(program)
		if files.IsProgram(program) && !files.IsShim(program) && (strings.Contains(name, "gcc") || strings.Contains(name, "g++")) {
			c, err := m.Prober.Pair(program)
			return versions.Installation{Tool: GCC, Version: c.Version, Path: c.CC}, true, err
		}
	}
	return versions.Installation{}, false, nil
}

// activateCompiler makes a pinned gcc the project's own.
func activateCompiler(a *Activation, i versions.Installation) error {
	var served versions.Installation
	if active, ok := a.Using(CUDA); ok {
		served = active.Installation
	}
	bin, err := a.machine.compilerBin(i, a.machine.unreadableGlibc(served) != "")
	if err != nil {
		return err
	}
	cxx := filepath.Join(bin, "g++")
	a.Change.Prepend("PATH", bin)
	a.Change.Set("CC", filepath.Join(bin, "gcc"))
	a.Change.Set("CXX", cxx)
	a.Change.Set("CUDAHOSTCXX", cxx)
	if a.machine.Env["NVCC_CCBIN"] != "" { // Some distributions set it for everyone, and it beats PATH.
		a.Change.Set("NVCC_CCBIN", cxx)
	}
	return nil
}

// compilerBin returns a directory with the compiler under the plain names that nvcc looks for.
func (m *Machine) compilerBin(i versions.Installation, sealed bool) (string, error) {
	switch {
	case i.Kind != versions.Installed:
		cxx := compiler.Sibling(i.Path, "g++")
		return m.generatedDir([]generatedFile{launcher("gcc", i.Path), launcher("cc", i.Path), launcher("g++", cxx), launcher("c++", cxx)})
	case sealed:
		return compiler.Sealed.Bin(i.Path), nil
	}
	return compiler.Host.Bin(i.Path), nil
}
