package tools

import "strings"

// It asks for platforms only with an argument: whether any loads is doctor's question.
const trialOpenCL = `#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(int count, char **arguments) {
  cl_uint n;
  return count > 1 ? clGetPlatformIDs(0, 0, &n) : 0;
}
`

func openCLTrial() Trial {
	return Trial{What: "an OpenCL program", Command: "gcc", File: "opencl.c", Source: trialOpenCL, Flags: []string{"-lOpenCL"}}
}

// Vendor is an .icd file, which names the library of one OpenCL driver.
type Vendor struct{ File, Library string }

// ReadVendors returns those in a directory, or the one that a file is.
func (m Machine) ReadVendors(path string) (vendors []Vendor) {
	for _, file := range append(m.World.Files.Glob(path, "*.icd"), path) {
		if text, err := m.World.Files.ReadText(file); err == nil {
			library, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
			vendors = append(vendors, Vendor{file, strings.TrimSpace(library)})
		}
	}
	return vendors
}
