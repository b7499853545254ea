package cuda

import (
	"regexp"
	"slices"

	"cuenv/versions"
)

// debianBin holds the real nvcc of Debian's and Ubuntu's toolkit, below /usr.
const debianBin = "lib/nvidia-cuda-toolkit/bin"

// BringsGCC reports whether a packager or user left a gcc where nvcc looks before PATH.
func (h Home) BringsGCC() bool {
	if h.Shared() {
		return h.files.Exists(h.path(debianBin + "/gcc"))
	}
	return h.files.IsProgram(h.path("bin/gcc"))
}

// Wrapper lists the series of gcc that a toolkit's own g++ script looks for on PATH, by names such as g++-10, newest first.
type Wrapper []versions.Version

// Wrapper returns nil for a toolkit that has no such script.
func (h Home) Wrapper() (series Wrapper) {
	if !h.Shared() {
		return nil
	}
	script, _ := h.files.ReadText(h.path(debianBin + "/gcc"))
	for _, match := range regexp.MustCompile(`g\+\+-(\d+(?:\.\d+)?) --version`).FindAllStringSubmatch(script, -1) {
		series = append(series, versions.Version(match[1]))
	}
	slices.SortFunc(series, func(a, b versions.Version) int { return b.Compare(a) })
	return slices.Compact(series)
}

// Tries reports whether the script looks for a gcc of that version.
func (w Wrapper) Tries(gcc versions.Version) bool { return slices.ContainsFunc(w, gcc.Matches) }
