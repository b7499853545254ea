package resolve

import (
	"path/filepath"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/store"
)

// gcc lists all its own directories in COMPILER_PATH, so the next ld there, or on PATH, is the one that it would have run.
const stubLinker = `#!/bin/sh
# Lets the linker, and only the linker, find the driver that a shared library needs.
set -f
IFS=:
for dir in ${COMPILER_PATH-} $PATH; do
  [ ! -x "$dir/ld" ] || [ -e "$dir/stubs-for-ld" ] || exec "$dir/ld" "$@" -rpath-link "${0%/*}/stubs-for-ld"
done
echo 'ld: not found' >&2
exit 127
`

// addStubs lets -lcuda link anywhere. CMake keeps what is on LIBRARY_PATH off the run path, so no stub loads.
func (a *Activation) addStubs(home cuda.Home) {
	stubs := home.Stubs()
	if stubs == "" || home.Shared() {
		return
	}
	a.Change.Prepend("LIBRARY_PATH", stubs)

	// To link against a library that uses the driver, ld wants libcuda.so.1. It looks for that only where the loader would too.
	inv := a.inventory
	if slices.ContainsFunc([]string{"/usr/lib/" + inv.Host.Multiarch(), "/usr/lib64"}, func(dir string) bool {
		return inv.World.Files.Exists(inv.Host.Path(dir + "/libcuda.so.1"))
	}) {
		return
	}
	files := []store.File{{Name: "ld", Text: stubLinker}}
	for _, name := range []string{"libcuda.so", "libnvidia-ml.so"} {
		if stub := filepath.Join(stubs, name); inv.World.Files.Exists(stub) {
			files = append(files, store.File{Name: "stubs-for-ld/" + name + ".1", Link: stub})
		}
	}
	a.Change.Prepend("COMPILER_PATH", a.generate(files...))
}
