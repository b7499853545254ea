package host

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"cuenv/internal/fsutil"
)

// Python is a virtualenv or a conda environment.
type Python struct {
	Prefix       string
	sitePackages []string
	files        fsutil.View
}

// ActivePython returns the environment in use. Its Prefix is empty if there is none.
func (h Host) ActivePython(getenv func(string) string) Python {
	prefix := cmp.Or(getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX"))
	if prefix == "" { // Images often put a virtualenv on PATH without activating it.
		if prefix = h.pythonOnPath(getenv); prefix == "" || !h.Files.Exists(filepath.Join(prefix, "pyvenv.cfg")) {
			return Python{}
		}
	}
	return Python{Prefix: prefix, files: h.Files, sitePackages: h.sitePackagesOf(prefix)}
}

// ProjectPythons returns the environments that uv and pixi keep in a project, and use without activating them.
func (h Host) ProjectPythons(project string) (list []Python) {
	if project == "" {
		return nil
	}
	prefixes := slices.Concat(h.Files.Glob(project, ".venv"), h.Files.Glob(project, ".pixi/envs/*"))
	slices.SortStableFunc(prefixes, func(a, b string) int { return cmp.Compare(pythonRank(a), pythonRank(b)) })
	for _, prefix := range prefixes {
		list = append(list, Python{Prefix: prefix, files: h.Files, sitePackages: h.sitePackagesOf(prefix)})
	}
	return list
}

// pythonRank puts first the environments that a plain `uv run` and `pixi run` use.
func pythonRank(prefix string) int {
	return -slices.Index([]string{"default", ".venv"}, filepath.Base(prefix))
}

func (h Host) sitePackagesOf(prefix string) []string {
	if runtime.GOOS == "windows" {
		return h.Files.Glob(prefix, "Lib/site-packages")
	}
	return h.Files.Glob(prefix, "lib/python*/site-packages")
}

// pythonOnPath returns the prefix of the first python3 on PATH, or "".
func (h Host) pythonOnPath(getenv func(string) string) string {
	if program := h.Files.FirstProgram(filepath.SplitList(getenv("PATH")), "python3"); program != "" {
		return filepath.Dir(filepath.Dir(program))
	}
	return ""
}

// Shadowed lists the environment's own libraries that libDir would stand in for on LD_LIBRARY_PATH.
func (p Python) Shadowed(libDir string) []string {
	if p.Prefix == "" {
		return nil
	}
	own := p.files.Glob(p.Prefix, "targets/*/lib/lib*.so.*")
	own = append(own, p.files.Glob(p.Prefix, "lib/libcudart.so.*")...)
	for _, site := range p.sitePackages {
		own = append(own, p.files.Glob(site, "nvidia/*/lib/lib*.so.*")...)
		own = append(own, p.files.Glob(site, "torch/lib/lib*.so.*")...)
	}
	var shadowed []string
	for _, library := range own {
		if p.files.Exists(filepath.Join(libDir, filepath.Base(library))) {
			shadowed = append(shadowed, library)
		}
	}
	return shadowed
}
