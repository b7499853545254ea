package host

import (
	"cmp"
	"debug/elf"
	"fmt"
	"os"
	"strings"

	"cuenv/internal/fault"
	"cuenv/versions"
)

// NVIDIAPlatform returns the machine's name in NVIDIA's manifests of a CUDA. With "" for that, a Jetson gets its own.
func (h Host) NVIDIAPlatform(cuda versions.Version) string {
	if h.Arch == "arm64" && !h.NeedsJetsonBuild(cuda) {
		return "linux-sbsa"
	}
	return h.Platform()
}

// CUDATarget returns the directory of a toolkit that holds this machine's headers and libraries.
func (h Host) CUDATarget(cuda versions.Version) string {
	return "targets/" + strings.TrimPrefix(h.NVIDIAPlatform(cuda), "linux-") + "-linux"
}

// AMDDirectory returns the CPU's name inside AMD's SDK.
func (h Host) AMDDirectory() string { return strings.Replace(h.CPU(), "i686", "x86", 1) }

// ProgramCPU returns the GOARCH that a program is built for, or "" if it is no ELF file.
func ProgramCPU(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	f, err := elf.NewFile(file)
	if err != nil {
		return ""
	}
	known := map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_386: "386", elf.EM_AARCH64: "arm64", elf.EM_PPC64: "ppc64le"}
	return cmp.Or(known[f.Machine], f.Machine.String())
}

// CheckProgram refuses a program for another CPU. x86-64 runs 32-bit programs too.
func (h Host) CheckProgram(path string) error {
	arch := ProgramCPU(path)
	if arch == "" || arch == h.Arch || arch == "386" && h.Arch == "amd64" {
		return nil
	}
	return fault.WithHint(fmt.Errorf("it is for another CPU: %s, and this machine is %s", Host{Arch: arch}.CPU(), h.CPU()),
		"get the file for %s", h.NVIDIAPlatform(""))
}
