// Package tools describes each thing that cuenv manages: how it is found, what
// it needs, and what it adds to the environment. A tool is one file, and a
// name in All.
package tools

import (
	"context"
	"slices"
	"sync"

	"cuenv/versions"
)

// Tool describes one tool. Name, Series and Activate are required.
type Tool struct {
	Name string
	// Series shortens a version to what people call it by, such as 12.4.
	Series func(versions.Version) versions.Version
	// Optional tools are left out of overviews unless they are selected.
	Optional bool
	// LinuxOnly tools are passed over on Windows, so that one project file serves both.
	LinuxOnly bool
	// PerCUDA says that each version has a build for each CUDA.
	PerCUDA bool
	// OpenCL says that it brings an OpenCL loader.
	OpenCL bool
	// SamplesDir is where its own samples lie, if it has any.
	SamplesDir string
	// Loads names the components of the toolkit that it uses.
	Loads []string
	// Obtain says how to get a tool that no source has.
	Obtain string
	// Known lists series that can be installed, for tab completion.
	Known []versions.Version
	// Commands get shims once an installation has them.
	Commands []string
	// Command returns where an installation keeps one of its Commands.
	Command func(i versions.Installation, name string) string
	// Vital lists the files that nothing works without, as paths or patterns inside a tree.
	// Every tree that has programs at all has the first; the others count where a tree came with them.
	Vital []string
	// Components lists what a profile holds. It is nil for a tool that comes in one piece.
	Components func(versions.Profile) []string
	// Lacks names the components missing from an installation that has no receipt.
	Lacks func(i versions.Installation, components []string) []string

	// Discover lists matching copies that are on the machine without cuenv.
	Discover func(m *Machine, prefix versions.Version) []versions.Installation
	// Adopt examines a path for `link`. It reports false if the path is not of this tool's kind.
	Adopt func(ctx context.Context, m *Machine, path string) (versions.Installation, bool, error)
	// Needs says what else an installation must have. Its Path is empty while it is only planned.
	Needs func(m *Machine, s versions.Selection, i versions.Installation) ([]Need, error)
	// Activate adds an installation to an environment.
	Activate func(a *Activation, i versions.Installation) error

	// Finish makes cuenv's own changes to a tree, whatever its source. It is given fresh trees and
	// those that any earlier revision finished, and must replace a file rather than edit it.
	Finish func(m *Machine, i versions.Installation, profile versions.Profile) error
	// Fixups gives the revision of Finish for a version. Raise it, and such trees are finished again.
	Fixups func(versions.Version) int
	// Trials are small builds that show an install to work. Their programs end with 0 on any machine, GPU or not.
	Trials func(a *Activation) []Trial
}

// Need asks for a version of another tool to be installed.
type Need struct {
	Tool    string
	Accepts func(versions.Version) bool
	Example versions.Version // for advice
	Reason  string
}

// Trial builds Source, saved as File, with Command.
type Trial struct {
	What, Command, File, Source string
	Flags                       []string
}

// All lists the tools, in the order in which their entries stand on PATH.
func All() []Tool {
	described.once.Do(func() { described.all = []Tool{toolkit(), gcc(), cudnn(), nccl(), cudaSDK(), amdAppSDK(), pocl()} })
	return described.all
}

var described struct {
	once sync.Once
	all  []Tool
}

// firstFixups is the Fixups of a tool whose Finish has changed once, for every version.
func firstFixups(versions.Version) int { return 1 }

func majorMinor(v versions.Version) versions.Version { return v.Truncate(2) }

// Names lists the tools' names.
func Names() []string {
	var names []string
	for _, t := range All() {
		names = append(names, t.Name)
	}
	return names
}

// Named returns the tool of a name that Names lists.
func Named(name string) Tool {
	all := All()
	return all[slices.IndexFunc(all, func(t Tool) bool { return t.Name == name })]
}

// Providing returns the tool that a command belongs to: of several, the first that s selects.
func Providing(command string, s versions.Selection) (tool Tool, known bool) {
	for _, t := range All() {
		if slices.Contains(t.Commands, command) {
			if tool, known = t, true; s.Choice(t.Name).Version != versions.System {
				break
			}
		}
	}
	return tool, known
}

// withNVCC is the Trials of a tool that is tried with the selected toolkit's compiler, if one is asked for.
func withNVCC(what, file, source string, flags ...string) func(*Activation) []Trial {
	return func(a *Activation) []Trial {
		if !WantsCompiler(a.Selection) {
			return nil
		}
		return []Trial{{What: what, Command: "nvcc", File: file, Source: source, Flags: flags}}
	}
}
