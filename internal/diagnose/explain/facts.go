package explain

import (
	"context"
	"path/filepath"
	"strings"

	"cuenv/internal/config"
	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/hostcc/gcctree"
	"cuenv/internal/infer"
	"cuenv/internal/proc"
	"cuenv/internal/resolve"
	"cuenv/internal/tools"
	"cuenv/internal/workspace"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Facts is what is known of this machine and this directory.
type Facts struct {
	resolve.Inventory
	Config config.Config
	Dir    string
	// Inherited is the environment that cuenv was started with.
	Inherited  shellinit.Environ
	Fit        cuda.Fit
	Activation *resolve.Activation
	// Toolkit is the selected one, or else that of the nvcc on PATH. Its Version is empty if there is none.
	Toolkit      versions.Installation
	Python       host.Python
	Distribution host.Distribution
}

// Gather looks around. A selection that cannot be read is among the activation's problems.
func Gather(ctx context.Context, w workspace.Workspace) *Facts {
	selection, err := w.Select()
	activation := proc.Activate(w.Inventory, selection)
	if err != nil {
		activation.Problems = []error{err}
	}
	return GatherFor(ctx, w, activation)
}

// GatherFor is Gather for an activation that need not be this directory's.
func GatherFor(ctx context.Context, w workspace.Workspace, activation *resolve.Activation) *Facts {
	path := w.World.List("PATH")
	f := &Facts{Inventory: w.Inventory, Config: w.Config, Dir: w.Dir, Inherited: w.World.Inherited(), Activation: activation}
	f.Python, f.Distribution = infer.PythonInUse(f.Host, w.World.Getenv, versions.ProjectDir(w.Dir, w.Config.Home)), f.Host.Distribution()
	f.Fit.Graphics, f.Fit.Compat = f.Host.ProbeGraphics(ctx, path), f.Activation.Compat
	if active, selected := f.Activation.Playing(tools.Toolkit); selected {
		f.Toolkit = active.Installation
	} else if nvcc := fsutil.Direct.FirstProgram(path, "nvcc"); nvcc != "" && len(f.Activation.Problems) == 0 {
		f.Toolkit, _, _ = tools.For(tools.Toolkit).Adopt(ctx, f.Machine, nvcc) // Even a toolkit that `link` would refuse is the one in use.
		f.Toolkit.Kind = versions.Found
	}
	return f
}

// DriverCUDA returns the newest CUDA that the driver supports, or "".
func (f *Facts) DriverCUDA() versions.Version {
	if f.Fit.Driver == "" {
		return ""
	}
	return cuda.NewestFor(f.Fit.DriverVersion(), f.Fit.WindowsDriver())
}

// Stubs returns the toolkit's directory of link stubs, or "".
func (f *Facts) Stubs() string {
	if f.Toolkit.Path == "" {
		return ""
	}
	return cuda.HomeAt(fsutil.Direct, f.Toolkit.Path).Stubs()
}

// lookUp returns the value of a name in a rule, or "" if it is not known. Some depend on the pattern's groups.
func (f *Facts) lookUp(name string, group func(string) string) string {
	switch name {
	case "$":
		return "$"
	case "component":
		return cuda.ComponentOf(group("header"), group("library"))
	case "installed":
		if c := f.lookUp("component", group); c != "" && f.Toolkit.Path != "" &&
			len(cuda.HomeAt(fsutil.Direct, f.Toolkit.Path).Lacks([]string{c})) == 0 {
			return f.Toolkit.String()
		}
	case "package":
		if group("graphics") != "" {
			return f.Distribution.InstallCommand(group("graphics"))
		}
	case "libcuda_dir":
		dir, _ := filepath.Split(f.Host.Library("libcuda.so"))
		return strings.TrimSuffix(dir, "/")
	case "system_dir":
		dir, _ := filepath.Split(f.Host.Library("lib" + group("system") + ".so"))
		return strings.TrimSuffix(dir, "/")
	case "hidden_dir":
		if f.Activation.Sealed() {
			return f.lookUp("system_dir", group)
		}
	case "visible":
		if gcctree.SeesWhenSealed(group("system")) {
			return "lib" + group("system")
		}
	case "target_range", "target_cuda":
		return f.target(name, group("number"))
	case "wsl":
		if f.Fit.WSL {
			return host.WSLLibraries
		}
	case "capability":
		if gpus := f.Fit.Usable(); len(gpus) > 0 {
			return string(gpus[0].Capability)
		}
	case "arch":
		return f.Fit.Arch(f.Toolkit.Version)
	case "driver":
		return f.Fit.Driver
	case "driver_cuda":
		return string(f.DriverCUDA())
	case "best":
		return string(f.Fit.Suggested())
	case "torch":
		torch, _ := infer.ReadPython(f.Python).Framework(versions.Torch)
		version := torch.CUDA
		return string(version)
	case "prepend_flags":
		return f.Inherited.Get("NVCC_PREPEND_FLAGS")
	case "stubs":
		return f.Stubs()
	}
	if f.Toolkit.Version == "" {
		return ""
	}
	switch {
	case name == "override_flag" && f.Toolkit.Version.Compare("11") >= 0:
		return "-allow-unsupported-compiler"
	case name == "cuda_without_opencl" && f.Toolkit.Version.Compare("12") < 0:
		return string(f.Toolkit.Version)
	}
	accepts, suggested := f.CompilersFor(f.Toolkit)
	return map[string]string{
		"cuda": string(f.Toolkit.Version), "series": string(f.Toolkit.Version.Truncate(2)), "home": f.Toolkit.Path,
		"gcc_limit": string(accepts.Max), "gcc": string(suggested),
	}[name]
}

// target describes the releases that build for an architecture, such as 86: their range, or the one nearest to the toolkit in use.
func (f *Facts) target(name, number string) string {
	split := len(number) - 1
	first, last := cuda.ReleasesOf(versions.Arch(number[:split] + number[split:]))
	if last == "" && first != "" {
		last = cuda.Releases()[len(cuda.Releases())-1].Series
	}
	switch {
	case first == "":
		return ""
	case name == "target_range":
		return string(first) + " to " + string(last)
	case f.Toolkit.Version.Compare(first) < 0:
		return string(first)
	case !cuda.AtMost(f.Toolkit.Version, last):
		return string(last)
	}
	return ""
}
