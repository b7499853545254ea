package tools

import (
	"path/filepath"

	"cuenv/internal/fsutil"
	"cuenv/versions"
)

func init() { register(nvshmem) }

func nvshmem() Tool {
	return Tool{
		Name:      "nvshmem",
		Role:      Library,
		LinuxOnly: true,
		Known:     []versions.Version{"3"},
		Licence:   "NVIDIA's licence for NVSHMEM, which is among its files",
		Conda: Conda{Packages: []string{"libnvshmem3"}, Shape: mendNVSHMEMPackage,
			Parts: []Part{{Name: "libnvshmem-dev"}, {Name: "libnvshmem-static", Optional: true}}},
		NVIDIA:    "nvshmem",
		Archives:  Archives{Key: "libnvshmem"},
		Variables: []string{"NVSHMEM_HOME", "NVSHMEM_ROOT"},
		Headers:   "nvshmem.h nvshmemx.h nvshmem_host.h",
		Libraries: "nvshmem_host nvshmem_device nvshmem",
		Limits:    []Limit{{From: "3", GPU: "7.0"}},
		Trial: Trial{
			What: "an NVSHMEM program", Command: "nvcc", File: "nvshmem.cpp", Flags: []string{"-lnvshmem_host"},
			Source: "extern \"C\" void nvshmem_info_get_version(int *, int *);\n" +
				"int main() { int major, minor; nvshmem_info_get_version(&major, &minor); return major == 0; }\n",
		},
	}
}

// mendNVSHMEMPackage keeps find_package working where a mirror lacks the archive for device code. CMake refuses a target with no file.
func mendNVSHMEMPackage(m Machine, dir string) error {
	const targets = "lib/cmake/nvshmem/NVSHMEMDeviceTargets.cmake"
	if m.World.Files.Exists(filepath.Join(dir, "lib/libnvshmem_device.a")) || !m.World.Files.Exists(filepath.Join(dir, targets)) {
		return nil
	}
	return fsutil.Replace(filepath.Join(dir, targets), []byte("# This release came without libnvshmem_device.a.\n"), 0o666)
}
