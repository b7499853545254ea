package doctor

import (
	"context"
	_ "embed"
	"errors"
	"strings"

	"cuenv/internal/diagnose/binary"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/proc"
	"cuenv/internal/tools"
	"cuenv/shellinit"
)

//go:embed probes/opencl.c
var openCLSource string

const getADevice = "run `cuenv use pocl@latest` for an OpenCL that runs on any CPU, or have the GPU's driver installed"

// loader looks for libraries as a program in env would.
func (v *visit) loader(env shellinit.Environ) binary.Loader {
	return binary.Loader{LibraryPath: env.List("LD_LIBRARY_PATH"), SystemDirs: append(v.Host.LibraryDirs(), host.Native().LibraryDirs()...)}
}

// checkOpenCL names each driver that does not load, and then asks the project's loader for devices.
func (v *visit) checkOpenCL(ctx context.Context, compile bool) {
	env := v.Activation.Change.Apply(v.Inherited)
	var present []tools.Vendor
	for _, vendor := range v.Activation.Vendors() {
		if path := v.loader(env).Locate(vendor.Library); path == "" {
			v.addBadVendor(vendor, "there is no such library for this CPU")
		} else if missing := v.loader(env).Missing(path); len(missing) > 0 {
			v.addBadVendor(vendor, "it needs "+strings.Join(missing, ", "))
		} else {
			present = append(present, vendor)
		}
	}
	if len(present) == 0 {
		v.add("opencl", Error, getADevice, "no OpenCL driver loads, so programs find no platform")
	} else if compile {
		v.inScratch(func(dir string) { v.checkDevices(ctx, present, env, dir) })
	}
}

func (v *visit) addBadVendor(vendor tools.Vendor, reason string) {
	fix := "ask an administrator to install that driver again, or to remove the file"
	for _, active := range v.Activation.Active {
		if fsutil.Within(active.Path, vendor.File) || fsutil.Within(active.Path, vendor.Library) {
			fix = "install what it needs, or uninstall " + active.String() + " and install it again; other drivers work without it"
		}
	}
	v.add("opencl", Warning, fix, "the OpenCL driver %s, which %s names, does not load: %s", vendor.Library, vendor.File, reason)
}

func (v *visit) checkDevices(ctx context.Context, vendors []tools.Vendor, env shellinit.Environ, dir string) {
	trial := tools.Trial{Command: "gcc", File: "probe.c", Source: openCLSource, Flags: []string{"-lOpenCL", "-ldl"}}
	output, err := proc.Build(ctx, trial, env, v.Activation, dir)
	if _, noCompiler := errors.AsType[*proc.NotFoundError](err); noCompiler {
		v.add("opencl", Warning, "run `cuenv use gcc@latest`", "there is no gcc here to compile an OpenCL program with")
		return
	} else if err != nil {
		v.add("opencl", Error, "check CPATH and LIBRARY_PATH for another OpenCL",
			"an OpenCL program does not compile:\n%s", firstLines(output, err))
		return
	}
	for _, vendor := range vendors {
		if output, err := proc.RunBuilt(ctx, env, dir, vendor.Library); err != nil {
			v.addBadVendor(vendor, firstLines(output, err))
		}
	}
	output, err = proc.RunBuilt(ctx, env, dir)
	devices := strings.Split("\n"+output, "\ndevice: ")[1:] // Drivers print lines of their own.
	for _, device := range devices {
		name, _, _ := strings.Cut(device, "\n")
		v.add("opencl", OK, "", "OpenCL has the device %s", name)
	}
	if err != nil {
		v.add("opencl", Error, "set OCL_ICD_VENDORS to one .icd file at a time, to find the driver at fault",
			"asking OpenCL for its devices fails:\n%s", firstLines(output, err))
	} else if len(devices) == 0 {
		v.add("opencl", Error, getADevice, "no OpenCL platform has a device here")
	}
}
