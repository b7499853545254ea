package tools

import (
	"errors"
	"path/filepath"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/versions"
)

func amdAppSDK() Tool {
	return Tool{
		Name:      "amd-app-sdk",
		Optional:  true,
		LinuxOnly: true,
		Series:    majorMinor,
		Obtain:    "AMD no longer offers it; with your own copy, run `cuenv install ./AMD-APP-SDKInstaller-v3.0.130.136-GA-linux64.tar.bz2`",
		Commands:  []string{"clinfo"},
		Command: func(i versions.Installation, name string) string {
			return filepath.Join(i.Path, "bin", host.At("/").AMDDirectory(), name)
		},
		Activate:   activateAMDSDK,
		Finish:     finishAMDSDK,
		Fixups:     firstFixups,
		Trials:     openCLTrials,
		OpenCL:     true,
		SamplesDir: "samples",
	}
}

// finishAMDSDK lets the SDK's loader be the one that is linked, as it is the one that loads. Of a directory
// on LIBRARY_PATH, gcc searches only DIR/../lib or DIR/../lib64 before the system's own.
func finishAMDSDK(m *Machine, i versions.Installation, _ versions.Profile) error {
	cpu := m.Host.AMDDirectory()
	return errors.Join(fsutil.LinkIfAbsent(cpu, filepath.Join(i.Path, "lib/lib")), fsutil.LinkIfAbsent(cpu, filepath.Join(i.Path, "lib/lib64")))
}

func activateAMDSDK(a *Activation, i versions.Installation) error {
	cpu := a.machine.Host.AMDDirectory()
	lib := filepath.Join(i.Path, "lib", cpu)
	a.Change.Prepend("PATH", filepath.Join(i.Path, "bin", cpu))
	a.addSearchPaths(i.Path, lib)
	a.Change.Prepend("LD_LIBRARY_PATH", lib) // Whatever library_path says: the ICD file names its library without a path.
	a.Change.Set("AMDAPPSDKROOT", i.Path)
	a.Change.Set("OpenCL_ROOT", i.Path) // CMake tries AMDAPPSDKROOT only after the system's directories.
	a.vendors = append(a.vendors, ReadVendors(filepath.Join(i.Path, "etc/OpenCL/vendors"))...)
	return nil
}
