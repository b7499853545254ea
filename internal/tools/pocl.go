package tools

import (
	"path/filepath"

	"cuenv/versions"
)

func pocl() Tool {
	return Tool{
		Name:      "pocl",
		Optional:  true,
		LinuxOnly: true,
		Series:    majorMinor,
		Known:     []versions.Version{"5", "6", "7"},
		Commands:  []string{"clinfo"},
		Command:   func(i versions.Installation, name string) string { return filepath.Join(i.Path, "sdk/bin", name) },
		Activate:  activatePocl,
		Trials:    openCLTrials,
		OpenCL:    true,
	}
}

// activatePocl exposes only the tree's sdk directory: its own bin and lib hold LLVM and more.
func activatePocl(a *Activation, i versions.Installation) error {
	sdk := filepath.Join(i.Path, "sdk")
	lib := filepath.Join(sdk, "lib")
	a.Change.Prepend("PATH", filepath.Join(sdk, "bin"))
	a.addSearchPaths(sdk, lib)
	a.Change.Prepend("LD_LIBRARY_PATH", lib) // Whatever library_path says: the machine may have no loader.
	a.addNewerRuntime(i)
	a.Change.Prepend("CMAKE_PREFIX_PATH", sdk)
	a.Change.Set("OpenCL_ROOT", sdk)
	a.vendors = append(a.vendors, Vendor{File: "cuenv-pocl.icd", Library: filepath.Join(i.Path, "lib/libpocl.so.2")})
	return nil
}
