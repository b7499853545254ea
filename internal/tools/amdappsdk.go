package tools

import (
	"path/filepath"

	"cuenv/internal/host"
	"cuenv/versions"
)

const trialOpenCL = `#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(void) { cl_uint n; return clGetPlatformIDs(0, 0, &n); }
`

func openCLTrial() *Trial {
	return &Trial{What: "an OpenCL program", Command: "gcc", File: "opencl.c", Source: trialOpenCL, Flags: []string{"-lOpenCL"}}
}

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
		Activate: activateAMDSDK,
		Trial:    openCLTrial(),
	}
}

func activateAMDSDK(a *Activation, i versions.Installation) error {
	cpu := a.machine.Host.AMDDirectory()
	lib := filepath.Join(i.Path, "lib", cpu)
	a.Change.Prepend("PATH", filepath.Join(i.Path, "bin", cpu))
	a.addSearchPaths(i.Path, lib)
	a.Change.Prepend("LD_LIBRARY_PATH", lib) // Whatever library_path says: the ICD file names its library without a path.
	a.Change.Set("AMDAPPSDKROOT", i.Path)
	a.Change.Set("OpenCL_ROOT", i.Path) // CMake tries AMDAPPSDKROOT only after the system's directories.
	a.Change.Set("OPENCL_VENDOR_PATH", filepath.Join(i.Path, "etc/OpenCL/vendors"))
	return nil
}
