package hostcc

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuenv/internal/host"
)

// MSVC is one of Microsoft's C++ compilers.
type MSVC struct {
	// Version is its _MSC_VER, such as 1938, or zero if its path does not tell.
	Version int
	Path    string
}

// MSVCs returns the cl.exe on PATH, if there is one, and the installed compilers, newest first.
// Their directories give their versions, so none is run.
func MSVCs(h host.Host, getenv func(string) string) (onPath *MSVC, installed []MSVC) {
	if cl := h.Files.FirstProgram(filepath.SplitList(getenv("PATH")), "cl"); cl != "" {
		onPath = &MSVC{mscVersion(cl), cl}
	}
	for _, programs := range h.ProgramFiles(getenv) {
		for _, dir := range slices.Concat(h.Files.Glob(programs, "Microsoft Visual Studio/*/*/VC/Tools/MSVC/*/bin"),
			h.Files.Glob(programs, "Microsoft Visual Studio */VC/bin")) {
			if version := mscVersion(dir); version != 0 {
				installed = append(installed, MSVC{version, filepath.Dir(dir)})
			}
		}
	}
	slices.SortStableFunc(installed, func(a, b MSVC) int { return b.Version - a.Version })
	return onPath, installed
}

// mscVersion reads MSVC\14.38.33130 as 1938, and Microsoft Visual Studio 9.0 as 1500.
func mscVersion(path string) int {
	path = strings.ToLower(filepath.ToSlash(path))
	if _, toolset, ok := strings.Cut(path, "/msvc/14."); ok {
		minor, _, _ := strings.Cut(toolset, ".")
		if n, err := strconv.Atoi(minor); err == nil {
			return 1900 + n
		}
	}
	_, release, _ := strings.Cut(path, "/microsoft visual studio ")
	release, _, _ = strings.Cut(release, "/")
	return map[string]int{"8": 1400, "9.0": 1500, "10.0": 1600, "11.0": 1700, "12.0": 1800, "14.0": 1900}[release]
}
