package tools

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// WindowsVariable returns the name by which NVIDIA's build rules look for a toolkit, such as CUDA_PATH_V12_4.
func WindowsVariable(version versions.Version) string {
	return windowsVariablePrefix + strings.ReplaceAll(string(version.Truncate(2)), ".", "_")
}

const windowsVariablePrefix = "CUDA_PATH_V"

// windowsToolkits lists where NVIDIA's installers put toolkits, each with the series that its place names.
func (m *Machine) windowsToolkits() (places []place) {
	add := func(dir, series string) {
		version, _ := versions.ParseVersion(series) // The toolkit's own files go first.
		places = append(places, place{filepath.Clean(dir), version})
	}
	for _, programs := range m.Host.ProgramFiles(m.Env.Get) {
		for _, dir := range fsutil.Glob(programs, "NVIDIA GPU Computing Toolkit/CUDA/v*") {
			add(dir, filepath.Base(dir))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Env)) {
		if series, ok := strings.CutPrefix(strings.ToUpper(name), windowsVariablePrefix); ok && filepath.IsAbs(m.Env[name]) {
			add(m.Env[name], strings.ReplaceAll(series, "_", "."))
		}
	}
	return places
}

func (a *Activation) addWindowsToolkit(i versions.Installation) {
	home := cuda.Home(i.Path)
	a.addDLLs(i.Path)
	root := i.Path
	if i.Version.Compare("5") < 0 { // The build rules of that time join names to it as it is, and read these too.
		root += `\`
		a.Change.Set("CUDA_BIN_PATH", home.Bin())
		a.Change.Set("CUDA_INC_PATH", filepath.Join(i.Path, "include"))
		a.Change.Set("CUDA_LIB_PATH", home.Lib())
	}
	a.Change.Set("CUDA_PATH", root)
	a.Change.Set(WindowsVariable(i.Version), root)
}

// addDLLs puts a tree's programs and DLLs on PATH. From CUDA 13 the DLLs lie in bin\x64.
func (a *Activation) addDLLs(root string) {
	a.Change.Prepend("PATH", filepath.Join(root, "bin"))
	a.Change.Prepend("PATH", cmp.Or(fsutil.Glob(root, "bin/x64")...))
}

func (a *Activation) addWindowsLibrary(i versions.Installation) {
	a.addDLLs(i.Path)
	roots := []string{i.Path}
	if toolkit, ok := a.Using(CUDA); ok {
		roots = append(roots, toolkit.Path)
	}
	for _, root := range roots {
		a.Change.Prepend("INCLUDE", filepath.Join(root, "include"))
		a.Change.Prepend("LIB", cuda.Home(root).Lib())
	}
}
