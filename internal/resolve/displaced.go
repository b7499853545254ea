package resolve

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/tools"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Displacement says that builds in some environment get something else in place of an installation that is in use.
type Displacement struct {
	versions.Installation
	// Name is the command or the variable that leads elsewhere, and By is where it leads.
	Name, By string
	// Manager names the program that did it, if that is known.
	Manager string
	// Flags says that Name is a variable of compiler flags, which `cuenv exec` leaves as it is.
	Flags bool
}

// Cause says what builds get instead.
func (d Displacement) Cause() string {
	cause := d.Name + " is " + d.By
	if d.Flags {
		cause = d.Name + " names the CUDA headers in " + d.By
	} else if d.By == "" {
		cause = d.Name + " is unset"
	}
	if d.Manager != "" {
		cause += ", from " + d.Manager
	}
	return cause
}

// Cure says what to do about it.
func (d Displacement) Cure() string {
	if d.Flags {
		return "run `unset " + d.Name + "`"
	}
	return "build with `cuenv exec -- COMMAND`"
}

func (d Displacement) Error() string {
	return fmt.Sprintf("%s is displaced: %s; %s", d.Installation, d.Cause(), d.Cure())
}

// Displaced returns, for the toolkit and for a pinned compiler, the first thing in env that takes its place.
// Where the change was never applied, as in a shell with no hook, only compiler flags count.
func (a *Activation) Displaced(env shellinit.Environ) (list []Displacement) {
	for _, active := range a.Active {
		tool := tools.Named(active.Tool)
		var commands, variables []string
		switch {
		case tool.Role == tools.Toolkit && WantsCompiler(a.Selection):
			commands, variables = []string{"nvcc"}, append(slices.Clone(tool.Variables), "CUDACXX")
		case tool.Role == tools.HostCompiler && active.PickedFor == "":
			commands, variables = []string{tool.Compiler.CXX, tool.Compiler.C}, []string{"CXX", "CC", "CUDAHOSTCXX"}
		default:
			continue
		}
		d, found := a.overridden(env, commands, variables)
		if !found && tool.Role == tools.Toolkit {
			d, found = a.otherHeaders(active.Installation)
		}
		if found {
			if d.Installation = active.Installation; fsutil.Within(env.Get("CONDA_PREFIX"), d.By) {
				d.Manager = "conda"
			}
			list = append(list, d)
		}
	}
	return list
}

func (a *Activation) overridden(env shellinit.Environ, commands, variables []string) (Displacement, bool) {
	if !a.Change.InEffect(env) {
		return Displacement{}, false
	}
	inv, own := a.inventory, a.Change.Apply(shellinit.Environ{})
	// In most shells cuenv's entries are the first, and no file has to be looked at.
	ahead := env.List("PATH")
	for len(ahead) > 0 && !slices.Contains(own.List("PATH"), ahead[len(ahead)-1]) {
		ahead = ahead[:len(ahead)-1]
	}
	if slices.ContainsFunc(ahead, func(dir string) bool { return !slices.Contains(own.List("PATH"), dir) }) {
		for _, command := range commands {
			program := inv.Prober.First(ahead, command)
			if program != "" && !slices.Contains(own.List("PATH"), filepath.Dir(program)) &&
				!inv.World.Files.Same(program, inv.Prober.First(own.List("PATH"), command)) {
				return Displacement{Name: command, By: program}, true
			}
		}
	}
	for _, name := range variables {
		// A wrapper such as "ccache g++" hands on to the compiler on PATH, and so does a plain name.
		words := append([]string{""}, strings.Fields(env.Get(name))...)
		if want := own.Get(name); want != "" && env.Get(name) != want && !slices.Contains(commands, words[len(words)-1]) &&
			!inv.World.Files.Same(env.Get(name), want) {
			by := env.Get(name)
			if program := inv.Prober.First(env.List("PATH"), by); by != "" && program != "" && !filepath.IsAbs(by) {
				by = program
			}
			return Displacement{Name: name, By: by}, true
		}
	}
	return Displacement{}, false
}

// otherHeaders finds the headers of another toolkit among the user's compiler flags, where conda's cuda-nvcc puts its own.
func (a *Activation) otherHeaders(toolkit versions.Installation) (Displacement, bool) {
	const header = "cuda_runtime_api.h"
	world := a.inventory.World
	for _, name := range []string{"CXXFLAGS", "CPPFLAGS", "CFLAGS", "NVCC_PREPEND_FLAGS"} {
		for word := range strings.FieldsSeq(world.Getenv(name)) {
			dir := strings.TrimPrefix(strings.TrimPrefix(word, "-isystem"), "-I")
			if path := filepath.Join(dir, header); filepath.IsAbs(dir) && world.Files.Exists(path) &&
				!world.Files.Same(path, filepath.Join(toolkit.Path, "include", header)) {
				return Displacement{Name: name, By: dir, Flags: true}, true
			}
		}
	}
	return Displacement{}, false
}
