package tools

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/internal/hostcc"
	"cuenv/versions"
)

// GCC names the host compiler's tool. An installed gcc's Path is its tree; any other's is its gcc program.
const GCC = "gcc"

const trialProgram = `#include <cmath>
#include <iostream>
#include <math.h>
#include <pthread.h>
#include <stdexcept>
int main() {
  try {
    throw std::runtime_error("hello");
  } catch (const std::exception &caught) {
    std::cout << caught.what() << std::endl;
    return 0;
  }
  return 1;
}
`

// compilerTrials try both modes of a gcc that is installed by itself, since the toolkit that it comes to serve decides between them.
func compilerTrials(a *Activation) []Trial {
	trials := []Trial{{What: "a test program", Command: "g++", File: "program.cpp", Source: trialProgram}}
	if active, _ := a.Using(GCC); active.Kind == versions.Installed && a.machine.unreadableGlibc(versions.Installation{}) == "" {
		sealed := trials[0]
		sealed.What, sealed.Command = "a test program against its own old glibc", filepath.Join(hostcc.Sealed.Bin(active.Path), "g++")
		trials = append(trials, sealed)
	}
	return trials
}

func gcc() Tool {
	return Tool{
		Name:      GCC,
		LinuxOnly: true,
		Series:    hostcc.Series,
		Known:     []versions.Version{"4.4", "4.5", "4.6", "4.7", "4.8", "4.9", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16"},
		Commands:  []string{"gcc", "g++"},
		Command:   gccCommand,
		Vital:     []string{filepath.Join(hostcc.Host.Bin(""), "g++"), filepath.Join(hostcc.Host.Bin(""), "gcc"), "bin/*g++", "libexec/gcc/*/*/cc1plus"},
		Discover:  discoverCompilers,
		Adopt:     adoptCompiler,
		Activate:  activateCompiler,
		Finish: func(m *Machine, i versions.Installation, _ versions.Profile) error {
			return hostcc.Finish(i.Path, m.Host)
		},
		Fixups: firstFixups,
		Trials: compilerTrials,
	}
}

func gccCommand(i versions.Installation, name string) string {
	if i.Kind == versions.Installed {
		return filepath.Join(hostcc.Host.Bin(i.Path), name)
	}
	return hostcc.Sibling(i.Path, name)
}

func discoverCompilers(m *Machine, prefix versions.Version) []versions.Installation {
	dirs := append(m.Env.List("PATH"), m.Host.Path("/usr/bin"))
	dirs = append(dirs, fsutil.Glob(m.Host.Root, "opt/rh/*toolset-*/root/usr/bin")...)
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
		if fsutil.IsProgram(program) && !fsutil.IsShim(program) && (strings.Contains(name, "gcc") || strings.Contains(name, "g++")) {
			c, err := m.Prober.Pair(program)
			return versions.Installation{Tool: GCC, Version: c.Version, Path: c.CC}, true, err
		}
	}
	return versions.Installation{}, false, nil
}

// activateCompiler makes a pinned gcc the project's own.
func activateCompiler(a *Activation, i versions.Installation) error {
	var served versions.Installation
	if active, ok := a.Using(CUDA); ok && WantsCompiler(a.Selection) {
		served = active.Installation
	}
	bin, err := a.machine.compilerBin(i, served)
	if err == nil {
		err = a.nameForWrapper(served, i, bin)
	}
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

// compilerBin returns a directory with the compiler under the plain names that nvcc looks for, in the mode that suits cuda.
func (m *Machine) compilerBin(i, toolkit versions.Installation) (string, error) {
	sealed := hostcc.Sealed.Bin(i.Path)
	switch {
	case i.Kind != versions.Installed:
		return m.plainNames(i.Path, hostcc.Sibling(i.Path, "g++"))
	case m.unreadableGlibc(toolkit) == "":
		return hostcc.Host.Bin(i.Path), nil
	case cuda.Home(toolkit.Path).Shared(): // Its files lie among the system's, which a sealed gcc does not see.
		return m.plainNames(filepath.Join(sealed, "gcc"), filepath.Join(sealed, "g++"),
			"-idirafter", filepath.Join(toolkit.Path, "include"), "-L"+filepath.Join(toolkit.Path, "lib", m.Host.Multiarch()))
	}
	return sealed, nil
}

func (m *Machine) plainNames(cc, cxx string, flags ...string) (string, error) {
	return m.generatedDir([]generatedFile{launcher("gcc", cc, flags...), launcher("cc", cc, flags...), launcher("g++", cxx, flags...), launcher("c++", cxx, flags...)})
}

// SealsGCC reports whether the gcc in use builds against its own old glibc.
func (a *Activation) SealsGCC() bool {
	gcc, using := a.Using(GCC)
	toolkit, _ := a.Using(CUDA)
	return using && gcc.Kind == versions.Installed && a.machine.unreadableGlibc(toolkit.Installation) != ""
}
