package compiler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuenv/internal/files"
	"cuenv/internal/host"
)

// Mode says whose C library an installed gcc builds against. It names the
// directory of the tree whose bin holds gcc, g++, cc, c++ and cpp.
type Mode string

const (
	// Host sees the system's headers and libraries, like the distribution's gcc.
	Host Mode = "host"
	// Sealed sees only the old glibc that came with it.
	Sealed Mode = "sealed"
)

// Bin returns the directory of plainly named programs in the installed gcc at home.
func (m Mode) Bin(home string) string { return filepath.Join(home, string(m), "bin") }

// Layout says where a source put the parts of a gcc, relative to its tree.
type Layout struct {
	ProgramPrefix string // what stands before "gcc" in the real program's path
	Sysroot       string
	Libraries     string // holds libstdc++ and its kind, perhaps among others
	// Binutils is set for a gcc that was built for another system, with no thought of a sysroot.
	// It holds the assembler and linker to use. Such a gcc is old, and its programs get
	// no rpath: the system's libstdc++ is newer, and other libraries need that one.
	Binutils  string
	Multiarch string // this CPU's directory name on Debian, such as x86_64-linux-gnu
}

// A driver finds its tree from its own path, so the tree can move. Link options
// are in a specs file, because on the command line they would make `gcc -v` link.
const driverScript = `#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(readlink -f -- "$self")
case $self in */*) ;; *) self=./$self ;; esac
_CUENV_GCC_TREE=${self%%/*}/../..
case $self in /*/%[1]s/bin/%[2]s) _CUENV_GCC_TREE=${self%%/*/*/*} ;; /*) ;; *) _CUENV_GCC_TREE=$PWD/$_CUENV_GCC_TREE ;; esac
export _CUENV_GCC_TREE
exec "$_CUENV_GCC_TREE/%[3]s" -specs="$_CUENV_GCC_TREE/%[1]s/specs" %[4]s "$@"
`

// runtimeDir holds links to gcc's own libraries and no others, for the rpath.
const runtimeDir = "runtime"

// inTree names a path of the tree in a specs file. Through getenv it stays one word, spaces and all.
func inTree(path string) string { return "%:getenv(_CUENV_GCC_TREE /" + path + ")" }

var runtimeLibraries = []string{"stdc++", "gcc_s", "gomp", "atomic", "quadmath", "itm", "*san"}

// StartfileSpec returns lines for the end of gcc's own specs file, the only one that is
// read early enough for them. gcc looks for these directories inside whichever sysroot is in use.
func StartfileSpec(multiarch string) string {
	return "*startfile_prefix_spec:\n" + strings.Join(host.StandardLibraryDirs(multiarch), " ") + "\n\n"
}

// WriteDrivers gives the gcc at home its plain names, once for each Mode.
func WriteDrivers(home string, layout Layout) error {
	hostFlags := "--sysroot=/ -idirafter /usr/include/" + layout.Multiarch
	sealedFlags := "--sysroot=" + inScript(layout.Sysroot)
	link := "*link_libgcc:\n%D -L " + inTree(layout.Libraries)
	// Where the linker finds the libraries that other libraries need.
	hostLink := " -rpath-link " + strings.Join(host.StandardLibraryDirs(layout.Multiarch), ":")
	sealedLink := ""
	if layout.Binutils == "" {
		if err := linkRuntime(home, layout.Libraries); err != nil {
			return err
		}
		link += " -rpath-link " + inTree(runtimeDir) + " %{!static:%{!static-pie:%{!r:-rpath " + inTree(runtimeDir) + "}}}"
	} else {
		binutils := " -B" + inScript(layout.Binutils+"/")
		hostFlags += binutils + " -B/usr/lib/" + layout.Multiarch + "/ -B/usr/lib64/"
		sealedFlags += binutils + " -B" + inScript(layout.Sysroot+"/usr/lib64/") + " -B" + inScript(layout.Sysroot+"/lib64/")
		sealedLink = " --sysroot=" + inTree(layout.Sysroot)
	}
	if err := Host.write(home, layout, hostFlags, link+hostLink+"\n\n"); err != nil {
		return err
	}
	return Sealed.write(home, layout, sealedFlags, link+sealedLink+"\n\n")
}

func inScript(path string) string { return `"$_CUENV_GCC_TREE/` + path + `"` }

func (m Mode) write(home string, layout Layout, flags, specs string) error {
	for name, program := range map[string]string{"gcc": "gcc", "cc": "gcc", "g++": "g++", "c++": "g++", "cpp": "cpp"} {
		script := fmt.Sprintf(driverScript, m, name, layout.ProgramPrefix+program, flags)
		if err := files.Replace(filepath.Join(m.Bin(home), name), []byte(script), 0o777); err != nil {
			return err
		}
	}
	// These read gcc's own formats, so they have to be of its version.
	for _, name := range []string{"gcov", "gcc-ar", "gcc-nm", "gcc-ranlib"} {
		if target := layout.ProgramPrefix + name; files.Exists(filepath.Join(home, target)) {
			if err := os.Symlink(filepath.Join("../..", target), filepath.Join(m.Bin(home), name)); err != nil {
				return err
			}
		}
	}
	return files.Replace(filepath.Join(home, string(m), "specs"), []byte(specs), 0o666)
}

func linkRuntime(home, libraries string) error {
	if err := os.MkdirAll(filepath.Join(home, runtimeDir), 0o777); err != nil {
		return err
	}
	for _, name := range runtimeLibraries {
		for _, library := range files.Glob(filepath.Join(home, libraries), "lib"+name+".so.*") {
			base := filepath.Base(library)
			if err := os.Symlink(filepath.Join("..", libraries, base), filepath.Join(home, runtimeDir, base)); err != nil {
				return err
			}
		}
	}
	return nil
}
