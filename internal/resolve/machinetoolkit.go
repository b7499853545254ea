package resolve

import (
	"path/filepath"
	"slices"
)

// pointPastShim names the machine's own toolkit where none is selected and nvcc is cuenv's shim.
// PyTorch, CuPy and FindCUDA would otherwise take the directory above the shims for the toolkit.
func (a *Activation) pointPastShim() {
	inv, names := a.inventory, []string{"CUDA_HOME", "CUDA_PATH"}
	if inv.Host.IsWindows() || slices.ContainsFunc(names, func(name string) bool { return inv.World.Getenv(name) != "" }) {
		return
	}
	path := inv.World.List("PATH")
	first := slices.IndexFunc(path, func(dir string) bool {
		return filepath.IsAbs(dir) && inv.World.Files.IsProgram(filepath.Join(dir, "nvcc"))
	})
	if first < 0 || !inv.World.Files.IsShim(filepath.Join(path[first], "nvcc")) {
		return
	}
	if nvcc := inv.Prober.First(slices.Concat(path[first+1:], inv.UsualToolkitBins()), "nvcc"); nvcc != "" {
		for _, name := range names {
			a.Change.Set(name, filepath.Dir(filepath.Dir(nvcc)))
		}
	}
}
