package tools

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
)

// It asks for platforms only with an argument: whether any loads is doctor's question.
const trialOpenCL = `#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(int count, char **arguments) {
  cl_uint n;
  return count > 1 ? clGetPlatformIDs(0, 0, &n) : 0;
}
`

func openCLTrials(*Activation) []Trial {
	return []Trial{{What: "an OpenCL program", Command: "gcc", File: "opencl.c", Source: trialOpenCL, Flags: []string{"-lOpenCL"}}}
}

// Vendor is an .icd file, which names the library of one OpenCL driver.
type Vendor struct{ File, Library string }

// ReadVendors returns those in a directory, or the one that a file is.
func ReadVendors(path string) (vendors []Vendor) {
	for _, file := range append(fsutil.Glob(path, "*.icd"), path) {
		if text, err := fsutil.ReadText(file); err == nil {
			library, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
			vendors = append(vendors, Vendor{file, strings.TrimSpace(library)})
		}
	}
	return vendors
}

// UsesOpenCL reports whether a selected tool brings an OpenCL loader.
func (a *Activation) UsesOpenCL() bool {
	return slices.ContainsFunc(a.Active, func(active Active) bool { return Named(active.Tool).OpenCL })
}

// Vendors lists the drivers that the selected tools bring, and then the machine's or the user's own.
func (a *Activation) Vendors() []Vendor {
	env, h := a.machine.Env, a.machine.Host
	others := ReadVendors(cmp.Or(env["OCL_ICD_VENDORS"], env["OPENCL_VENDOR_PATH"], h.Path("/etc/OpenCL/vendors")))
	for n, other := range others {
		// AMD's driver for its GPUs has the same file name as its old SDK's, which leads LD_LIBRARY_PATH.
		if slices.ContainsFunc(a.vendors, func(own Vendor) bool { return own.Library == other.Library }) && !filepath.IsAbs(other.Library) {
			others[n].Library = cmp.Or(h.Library(other.Library), other.Library)
		}
	}
	return slices.Concat(a.vendors, others)
}

// addVendors gives loaders one directory of all drivers, since each takes that in place of the system's.
func (a *Activation) addVendors() error {
	if !a.UsesOpenCL() {
		return nil
	}
	var merged []generatedFile
	for _, vendor := range a.Vendors() {
		file := generatedFile{strings.TrimSuffix(filepath.Base(vendor.File), ".icd") + ".icd", vendor.Library + "\n"}
		if slices.ContainsFunc(merged, func(f generatedFile) bool { return f.text == file.text }) {
			continue
		}
		if slices.ContainsFunc(merged, func(f generatedFile) bool { return f.name == file.name }) {
			file.name = "system-" + file.name
		}
		merged = append(merged, file)
	}
	dir, err := a.machine.generatedDir(merged)
	a.Change.Set("OCL_ICD_VENDORS", dir+"/")    // Older loaders join it to a name as it is.
	a.Change.Set("OPENCL_VENDOR_PATH", dir+"/") // AMD's reads this one alone.
	return err
}
