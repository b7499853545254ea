package hostcc

import (
	"debug/elf"
	"os"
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

// SetRuntimeAside copies the libstdc++ in tree's lib to a directory of its own, and notes what libraries need of it.
func SetRuntimeAside(tree string, libraries []string) error {
	var needs []string
	for _, library := range libraries {
		needs = append(needs, neededVersions(library)...)
	}
	original := fsutil.Real(filepath.Join(tree, "lib", libstdcxx))
	if len(needs) == 0 || !fsutil.Exists(original) {
		return nil
	}
	dir := filepath.Join(tree, spareRuntimeDir)
	for target, link := range map[string]string{libstdcxx: filepath.Join(dir, "libstdc++.so"), "lib": dir + "64"} {
		if err := fsutil.LinkIfAbsent(target, link); err != nil {
			return err
		}
	}
	if err := fsutil.LinkOrCopy(original, filepath.Join(dir, libstdcxx)); err != nil {
		return err
	}
	slices.Sort(needs)
	return os.WriteFile(filepath.Join(tree, runtimeNeeds), []byte(strings.Join(slices.Compact(needs), "\n")+"\n"), 0o666)
}

func neededVersions(library string) (names []string) {
	f, err := elf.Open(library)
	if err != nil {
		return nil
	}
	defer f.Close()
	needs, _ := f.DynamicVersionNeeds()
	for _, need := range needs {
		for _, version := range need.Needs {
			if need.Name == libstdcxx {
				names = append(names, version.Dep)
			}
		}
	}
	return names
}

// SystemRuntime returns what tells the versions that the system's libstdc++ defines, reading it once at most.
func SystemRuntime(h host.Host) func() []string {
	return sync.OnceValue(func() []string { return h.LibraryVersions(libstdcxx) })
}

// NeededRuntime returns the directory of tree's own libstdc++, or "" if the system's will do.
func NeededRuntime(tree string, system func() []string) string {
	needs, err := fsutil.Read(filepath.Join(tree, runtimeNeeds))
	if err != nil {
		return ""
	}
	defined := system()
	if slices.ContainsFunc(strings.Fields(string(needs)), func(name string) bool { return !slices.Contains(defined, name) }) {
		return filepath.Join(tree, spareRuntimeDir)
	}
	return ""
}
