package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// place is a directory that may hold a toolkit, with the version that its name suggests, if any.
type place struct {
	dir    string
	series versions.Version
}

func (m Machine) toolkitPlaces() (places []place) {
	if m.Host.IsWindows() {
		return m.windowsToolkits()
	}
	for _, pattern := range []string{"usr/local/cuda-*", "opt/cuda-*", "usr/local/cuda", "opt/cuda", "usr"} {
		for _, dir := range m.World.Files.Glob(m.Host.Root, pattern) {
			places = append(places, place{dir: dir})
		}
	}
	return places
}

// UsualToolkitBins lists where builds look for the machine's toolkit when it is not on PATH.
func (m Machine) UsualToolkitBins() []string {
	return []string{m.Host.Path("/usr/local/cuda/bin"), m.Host.Path("/opt/cuda/bin")}
}

func discoverToolkits(m Machine, prefix versions.Version) []versions.Installation {
	var found []versions.Installation
	for _, p := range m.toolkitPlaces() {
		// The real path, because a build tree would not notice a link such as cuda-12 moving.
		home := m.Home(fsutil.Real(p.dir))
		known := slices.ContainsFunc(found, func(i versions.Installation) bool { return i.Path == home.Dir })
		if known || !m.World.Files.IsProgram(home.NVCC()) {
			continue
		}
		if version := cmp.Or(home.Version(), p.series); version != "" && version.Matches(prefix) {
			found = append(found, versions.Installation{Tool: "cuda", Version: version, Kind: versions.Found, Path: home.Dir})
		}
	}
	return found
}

// adoptToolkit takes a toolkit's root, its bin, or its nvcc.
func adoptToolkit(ctx context.Context, m Machine, path string) (versions.Installation, bool, error) {
	candidates := []string{filepath.Join(path, "bin", "nvcc"), filepath.Join(path, "nvcc"), path}
	at := slices.IndexFunc(candidates, func(p string) bool {
		return fsutil.CommandName(p) == "nvcc" && m.World.Files.IsProgram(p) && !m.World.Files.IsShim(p)
	})
	if at < 0 {
		return versions.Installation{}, false, nil
	}
	home := m.Home(filepath.Dir(filepath.Dir(fsutil.Real(m.World.Files.Program(candidates[at])))))
	i := versions.Installation{Tool: "cuda", Version: home.Version(), Path: home.Dir}
	if i.Version == "" {
		i.Version = home.AskVersion(ctx)
	}
	switch {
	case i.Version == "":
		return i, true, fault.WithHint(fmt.Errorf("cannot tell the version of the toolkit at %s", home.Dir),
			"check that `%s -V` runs", home.NVCC())
	case m.World.Files.Exists(filepath.Join(i.Path, "conda-meta")):
		return i, true, fault.WithHint(fmt.Errorf("%s is a conda environment, not a CUDA_HOME: its bin and lib would replace the system's own",
			home.Dir),
			"run `cuenv install %s`, which shares conda's package cache", i.Version.Truncate(2))
	case !m.World.Files.Exists(filepath.Join(i.Path, "include", "cuda_runtime_api.h")):
		return i, true, fault.WithHint(fmt.Errorf("the toolkit at %s has no include/cuda_runtime_api.h", home.Dir),
			"link a whole toolkit, or run `cuenv install %s`", i.Version.Truncate(2))
	}
	return i, true, nil
}

// WindowsVariable returns the name by which NVIDIA's build rules look for a toolkit, such as CUDA_PATH_V12_4.
func WindowsVariable(version versions.Version) string {
	return windowsVariablePrefix + strings.ReplaceAll(string(version.Truncate(2)), ".", "_")
}

const windowsVariablePrefix = "CUDA_PATH_V"

// windowsToolkits lists where NVIDIA's installers put toolkits, each with the series that its place names.
func (m Machine) windowsToolkits() (places []place) {
	add := func(dir, series string) {
		version, _ := versions.ParseVersion(series) // The toolkit's own files go first.
		places = append(places, place{filepath.Clean(dir), version})
	}
	for _, programs := range m.Host.ProgramFiles(m.World.Getenv) {
		for _, dir := range m.World.Files.Glob(programs, "NVIDIA GPU Computing Toolkit/CUDA/v*") {
			add(dir, filepath.Base(dir))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.World.Own())) {
		if series, ok := strings.CutPrefix(strings.ToUpper(name), windowsVariablePrefix); ok && filepath.IsAbs(m.World.Getenv(name)) {
			add(m.World.Getenv(name), strings.ReplaceAll(series, "_", "."))
		}
	}
	return places
}
