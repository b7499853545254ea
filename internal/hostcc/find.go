package hostcc

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"cuenv/versions"
)

// newestSeries bounds the gcc-N names that are tried, which is quicker than listing /usr/bin.
const newestSeries = 24

// Default returns the compiler that nvcc would take from dirs by itself.
func (p Prober) Default(dirs []string) (GCC, error) {
	cc, cxx := p.First(dirs, "gcc"), p.First(dirs, "g++")
	if cc == "" || cxx == "" {
		return GCC{}, errors.New("no gcc and g++ on PATH")
	}
	return p.Together(cc, cxx)
}

// First returns the compiler of that name that dirs lead to, or "".
// It looks no further than it must: a shim checks each place that was looked at.
func (p Prober) First(dirs []string, name string) string {
	for _, dir := range dirs {
		if found := p.compilers([]string{dir}, name); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

// Find lists the compilers in dirs that match prefix, named gcc or gcc-N, one for each version.
func (p Prober) Find(dirs []string, prefix versions.Version) []GCC {
	var found []GCC
	for _, name := range names(prefix) {
		for _, path := range p.compilers(dirs, name) {
			gcc, err := p.Pair(path)
			if err == nil && gcc.Version.Matches(prefix) && !slices.ContainsFunc(found, func(g GCC) bool { return g.Version == gcc.Version }) {
				found = append(found, gcc)
			}
		}
	}
	return found
}

// names puts gcc-N before gcc, which a system upgrade can turn into another version.
func names(prefix versions.Version) []string {
	series := []versions.Version{"4.4", "4.5", "4.6", "4.7", "4.8", "4.9"}
	for n := 5; n <= newestSeries; n++ {
		series = append(series, versions.Version(strconv.Itoa(n)))
	}
	var list []string
	for _, s := range series {
		if s.Matches(prefix) || prefix.Lowest().Matches(s) {
			list = append(list, "gcc-"+string(s))
		}
	}
	return append(list, "gcc")
}

// compilers looks past links to ccache and its kind, which only hand on to the next compiler.
func (p Prober) compilers(dirs []string, name string) []string {
	return slices.DeleteFunc(p.Files.Programs(dirs, name), func(path string) bool {
		return slices.Contains([]string{"ccache", "sccache", "distcc", "icecc"}, filepath.Base(p.Files.LinkTarget(path)))
	})
}
