package hostcc

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
)

// A library that a new gcc built may need a newer libstdc++ than the system has. Its tree then
// keeps one aside. gcc searches DIR/../lib or DIR/../lib64 before its own directory, hence both names.
const (
	spareRuntimeDir = "runtime/lib"
	runtimeNeeds    = "runtime/needs"
	libstdcxx       = "libstdc++.so.6"
)

// SystemRuntime returns what tells the versions that the system's libstdc++ defines, reading it once at most.
func SystemRuntime(h host.Host) func() []string {
	return sync.OnceValue(func() []string { return h.LibraryVersions(libstdcxx) })
}

// NeededRuntime returns the directory of tree's own libstdc++, or "" if the system's will do.
func NeededRuntime(files fsutil.View, tree string, system func() []string) string {
	needs, err := files.Read(filepath.Join(tree, runtimeNeeds))
	if err != nil {
		return ""
	}
	defined := system()
	if slices.ContainsFunc(strings.Fields(string(needs)), func(name string) bool { return !slices.Contains(defined, name) }) {
		return filepath.Join(tree, spareRuntimeDir)
	}
	return ""
}
