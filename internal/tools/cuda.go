package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/store"
	"cuenv/versions"
)

// CUDA names the toolkit's tool.
const CUDA = "cuda"

var cudaCommands = []string{
	"nvcc", "ptxas", "nvlink", "fatbinary", "cuobjdump", "nvdisasm", "nvprune", "cu++filt",
	"cuda-gdb", "cuda-memcheck", "compute-sanitizer", "nvprof", "ncu", "nsys",
}

// <functional> is what gives way first under a gcc that only passes the version check.
// The kernel is launched only with an argument, so that the rest runs with no GPU.
const trialKernel = `#include <functional>
#include <math.h>
#include <sstream>
#include <sys/stat.h>
__global__ void root(float *x) { x[threadIdx.x] = rsqrtf(x[threadIdx.x]); }
int main(int count, char **) {
  if (count > 1) {
    float *x = 0;
    cudaMalloc((void **)&x, 32 * sizeof(float));
    root<<<1, 32>>>(x);
    return cudaGetLastError();
  }
  std::ostringstream text;
  text << count;
  return text.str() != "1";
}
`

// WantsCompiler reports whether a selection asks for nvcc, and not only for libraries to run programs with.
func WantsCompiler(s versions.Selection) bool {
	return s.Choice(CUDA).Version != versions.System && s.Profile != versions.ProfileRuntime
}

func toolkit() Tool {
	return Tool{
		Name:   CUDA,
		Series: majorMinor,
		Known: []versions.Version{
			"3.2", "4.0", "4.1", "4.2", "5.0", "5.5", "6.0", "6.5", "7.0", "7.5", "8.0", "9.0", "9.1", "9.2", "10.0", "10.1", "10.2",
			"11.0", "11.1", "11.2", "11.3", "11.4", "11.5", "11.6", "11.7", "11.8",
			"12.0", "12.1", "12.2", "12.3", "12.4", "12.5", "12.6", "12.8", "12.9", "13.0", "13.1", "13.2", "13.3", "13.4", "13.5",
		},
		Commands: cudaCommands,
		Command: func(i versions.Installation, name string) string {
			return filepath.Join(cuda.Home(i.Path).Bin(), name)
		},
		Vital:      []string{"bin/nvcc" + fsutil.Exe, "bin/nvcc.real", "bin/ptxas" + fsutil.Exe, "nvvm/bin/cicc" + fsutil.Exe},
		Components: cuda.ComponentsOf,
		Lacks:      func(i versions.Installation, names []string) []string { return cuda.Home(i.Path).Lacks(names) },
		Discover:   discoverToolkits,
		Adopt:      adoptToolkit,
		Needs:      hostCompilerNeeds,
		Activate:   activateToolkit,
		Finish:     finishToolkit,
		Fixups:     toolkitFixups,
		Trials:     withNVCC("a test kernel", "kernel.cu", trialKernel),
	}
}

func toolkitFixups(version versions.Version) int {
	if cuda.MisreadsKernelHeaders(version) {
		return 1
	}
	return 0
}

func finishToolkit(_ *Machine, i versions.Installation, profile versions.Profile) error {
	home := cuda.Home(i.Path)
	if profile != versions.ProfileRuntime && !fsutil.IsProgram(home.NVCC()) {
		return errors.New("its files hold no bin/nvcc")
	}
	return home.Finish(i.Version)
}

// LibrariesOnly reports whether an installation is a toolkit of the runtime profile.
func LibrariesOnly(i versions.Installation) bool {
	if i.Tool != CUDA || i.Kind != versions.Installed || i.Path == "" || fsutil.IsProgram(cuda.Home(i.Path).NVCC()) {
		return false
	}
	r, err := store.ReadReceipt(i)
	return err == nil && r.Profile == versions.ProfileRuntime
}

// place is a directory that may hold a toolkit, with the version that its name suggests, if any.
type place struct {
	dir    string
	series versions.Version
}

func (m *Machine) toolkitPlaces() (places []place) {
	if m.Host.IsWindows() {
		return m.windowsToolkits()
	}
	for _, pattern := range []string{"usr/local/cuda-*", "opt/cuda-*", "usr/local/cuda", "opt/cuda", "usr"} {
		for _, dir := range fsutil.Glob(m.Host.Root, pattern) {
			places = append(places, place{dir: dir})
		}
	}
	return places
}

func discoverToolkits(m *Machine, prefix versions.Version) []versions.Installation {
	var found []versions.Installation
	for _, p := range m.toolkitPlaces() {
		// The real path, because a build tree would not notice a link such as cuda-12 moving.
		home := cuda.Home(fsutil.Real(p.dir))
		known := slices.ContainsFunc(found, func(i versions.Installation) bool { return i.Path == string(home) })
		if known || !fsutil.IsProgram(home.NVCC()) {
			continue
		}
		if version := cmp.Or(home.Version(), p.series); version != "" && version.Matches(prefix) {
			found = append(found, versions.Installation{Tool: CUDA, Version: version, Kind: versions.Found, Path: string(home)})
		}
	}
	return found
}

// adoptToolkit takes a toolkit's root, its bin, or its nvcc.
func adoptToolkit(ctx context.Context, _ *Machine, path string) (versions.Installation, bool, error) {
	candidates := []string{filepath.Join(path, "bin", "nvcc"), filepath.Join(path, "nvcc"), path}
	at := slices.IndexFunc(candidates, func(p string) bool {
		return fsutil.CommandName(p) == "nvcc" && fsutil.IsProgram(p) && !fsutil.IsShim(p)
	})
	if at < 0 {
		return versions.Installation{}, false, nil
	}
	home := cuda.Home(filepath.Dir(filepath.Dir(fsutil.Real(fsutil.Program(candidates[at])))))
	i := versions.Installation{Tool: CUDA, Version: home.Version(), Path: string(home)}
	if i.Version == "" {
		i.Version = home.AskVersion(ctx)
	}
	switch {
	case i.Version == "":
		return i, true, fault.WithHint(fmt.Errorf("cannot tell the version of the toolkit at %s", home), "check that `%s -V` runs", home.NVCC())
	case fsutil.Exists(filepath.Join(i.Path, "conda-meta")):
		return i, true, fault.WithHint(fmt.Errorf("%s is a conda environment, not a CUDA_HOME: its bin and lib would replace the system's own", home),
			"run `cuenv install %s`, which shares conda's package cache", i.Version.Truncate(2))
	case !fsutil.Exists(filepath.Join(i.Path, "include", "cuda_runtime_api.h")):
		return i, true, fault.WithHint(fmt.Errorf("the toolkit at %s has no include/cuda_runtime_api.h", home),
			"link a whole toolkit, or run `cuenv install %s`", i.Version.Truncate(2))
	}
	return i, true, nil
}

func activateToolkit(a *Activation, i versions.Installation) error {
	home := cuda.Home(i.Path)
	switch {
	case a.machine.Host.IsWindows():
	case home.Shared():
		if err := a.addLaunchers(home); err != nil {
			return err
		}
	default:
		a.Change.Prepend("PATH", home.Bin())
		a.addCompat(i)
		a.addLibraries(i, home.Lib())
	}
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"} {
		a.Change.Set(name, i.Path)
	}
	if i.Version.Compare("5") < 0 { // What the makefiles of that time read.
		a.Change.Set("CUDA_INSTALL_PATH", i.Path)
	}
	compiles := fsutil.IsProgram(home.NVCC())
	if compiles {
		a.Change.Set("CUDACXX", home.NVCC())
	}
	if a.machine.Host.IsWindows() {
		a.addWindowsToolkit(i)
		return nil
	}
	if !compiles || !WantsCompiler(a.Selection) {
		return nil
	}
	return a.addHostCompiler(i)
}

func (a *Activation) addLaunchers(home cuda.Home) error {
	var launchers []generatedFile
	for _, name := range cudaCommands {
		if program := filepath.Join(home.Bin(), name); fsutil.IsProgram(program) {
			launchers = append(launchers, launcher(name, program))
		}
	}
	dir, err := a.machine.generatedDir(launchers)
	a.Change.Prepend("PATH", dir)
	return err
}

// HasHostCompiler reports whether nvcc can be tried. On Windows its compiler is on PATH only in a developer prompt.
func (m *Machine) HasHostCompiler() bool {
	return !m.Host.IsWindows() || fsutil.FirstProgram(m.Env.List("PATH"), "cl") != ""
}
