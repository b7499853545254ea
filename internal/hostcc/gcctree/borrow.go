package gcctree

import (
	"path/filepath"

	"cuenv/internal/fsutil"
)

// FlagsForClang returns the flags that make clang build with the C++ library and the linker of the installed gcc at home.
func FlagsForClang(files fsutil.View, home string, mode Mode) (flags []string) {
	flags = []string{"--gcc-toolchain=" + home}
	for _, sysroot := range append(files.Glob(home, "*-conda-linux-gnu/sysroot"), files.Glob(home, SupportDir+"/*/sysroot")...) {
		flags = append(flags, "-B"+filepath.Join(filepath.Dir(sysroot), "bin"))
		if mode == Sealed {
			flags = append(flags, "--sysroot="+sysroot, "-Wl,--allow-shlib-undefined")
		}
	}
	if files.Exists(Runtime(home)) {
		flags = append(flags, "-Xlinker", "-rpath", "-Xlinker", Runtime(home), "-L"+Runtime(home))
	}
	return flags
}
