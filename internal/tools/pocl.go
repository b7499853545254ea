package tools

import (
	"cmp"
	"path/filepath"

	"cuenv/internal/files"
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
		Trial:     openCLTrial(),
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

	// Every loader takes a directory in place of the system's, so this one lists the system's vendors too.
	vendors := append(a.otherVendors(), generatedFile{"cuenv-pocl.icd", filepath.Join(i.Path, "lib/libpocl.so.2") + "\n"})
	dir, err := a.machine.generatedDir(vendors)
	a.Change.Set("OCL_ICD_VENDORS", dir+"/") // Older loaders join it to a name as it is.
	return err
}

func (a *Activation) otherVendors() (vendors []generatedFile) {
	env := a.machine.Env
	own := cmp.Or(env["OCL_ICD_VENDORS"], env["OPENCL_VENDOR_PATH"], a.machine.Host.Path("/etc/OpenCL/vendors"))
	paths := append(files.Glob(own, "*.icd"), own) // The user's setting may be one file.
	if amd, ok := a.Using(amdAppSDK().Name); ok {
		paths = append(paths, files.Glob(amd.Path, "etc/OpenCL/vendors/*.icd")...)
	}
	for _, path := range paths {
		if text, err := files.ReadText(path); err == nil {
			vendors = append(vendors, generatedFile{filepath.Base(path), text})
		}
	}
	return vendors
}
