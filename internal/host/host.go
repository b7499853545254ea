// Package host reads facts about this machine from its files.
package host

import (
	"path/filepath"
	"runtime"
	"strings"

	"cuenv/internal/files"
)

// Host is the machine, seen from the directory that holds its /usr and /opt.
type Host struct {
	Root string
	Arch string // a GOARCH
}

// At returns the machine below root.
func At(root string) Host { return Host{Root: root, Arch: runtime.GOARCH} }

// Path returns where a system path lies.
func (h Host) Path(path string) string { return filepath.Join(h.Root, path) }

// CPU names the processor as compilers and NVIDIA do.
func (h Host) CPU() string {
	switch h.Arch {
	case "amd64":
		return "x86_64"
	case "arm64":
		return "aarch64"
	case "386":
		return "i686"
	}
	return h.Arch
}

// Platform returns a name such as linux-x86_64.
func (h Host) Platform() string { return runtime.GOOS + "-" + h.CPU() }

// GlibcHeaders returns N for the installed headers of glibc 2.N. Compute nodes often have none.
func (h Host) GlibcHeaders() (minor int, present bool) {
	return files.Define(h.Path("/usr/include/features.h"), "__GLIBC_MINOR__")
}

// Multiarch returns the name of Debian's directories for this CPU.
func (h Host) Multiarch() string {
	return strings.NewReplacer("ppc64", "powerpc64", "i686", "i386").Replace(h.CPU()) + "-linux-gnu"
}
