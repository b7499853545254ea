package host

import (
	"cmp"
	"path/filepath"
	"runtime"

	"cuenv/internal/fsutil"
)

// PythonVariables name the active Python environment.
func PythonVariables() []string { return []string{"VIRTUAL_ENV", "CONDA_PREFIX"} }

// Python is a virtualenv or a conda environment.
type Python struct {
	Prefix       string
	sitePackages []string
}

// ActivePython returns the environment in use. Its Prefix is empty if there is none.
func ActivePython(getenv func(string) string) Python {
	prefix := cmp.Or(getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX"))
	if prefix == "" { // Images often put a virtualenv on PATH without activating it.
		if prefix = pythonOnPath(getenv); prefix == "" || !fsutil.Exists(filepath.Join(prefix, "pyvenv.cfg")) {
			return Python{}
		}
	}
	return Python{Prefix: prefix, sitePackages: sitePackagesOf(prefix)}
}

func sitePackagesOf(prefix string) []string {
	if runtime.GOOS == "windows" {
		return fsutil.Glob(prefix, "Lib/site-packages")
	}
	return fsutil.Glob(prefix, "lib/python*/site-packages")
}

// pythonOnPath returns the prefix of the first python3 on PATH, or "".
func pythonOnPath(getenv func(string) string) string {
	if program := fsutil.FirstProgram(filepath.SplitList(getenv("PATH")), "python3"); program != "" {
		return filepath.Dir(filepath.Dir(program))
	}
	return ""
}

// Shadowed lists the environment's own libraries that libDir would stand in for on LD_LIBRARY_PATH.
func (p Python) Shadowed(libDir string) []string {
	if p.Prefix == "" {
		return nil
	}
	own := fsutil.Glob(p.Prefix, "targets/*/lib/lib*.so.*")
	own = append(own, fsutil.Glob(p.Prefix, "lib/libcudart.so.*")...)
	for _, site := range p.sitePackages {
		own = append(own, fsutil.Glob(site, "nvidia/*/lib/lib*.so.*")...)
		own = append(own, fsutil.Glob(site, "torch/lib/lib*.so.*")...)
	}
	var shadowed []string
	for _, library := range own {
		if fsutil.Exists(filepath.Join(libDir, filepath.Base(library))) {
			shadowed = append(shadowed, library)
		}
	}
	return shadowed
}
