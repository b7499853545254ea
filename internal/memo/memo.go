// Package memo lets a shim or a switch repeat an earlier answer without working it out again.
//
// An answer depends on the arguments, the project, some variables and the files
// that were looked at. While all of those are unchanged it is replayed, before the
// libraries that the rest of cuenv links have started up: that start-up alone
// costs more than a shim may. So this package does not even import os.
package memo

// Answer is what a process did.
type Answer struct {
	Stdout, Stderr string
	// Program, if set, replaces the process, without the first Skip arguments.
	Program string
	Skip    int
	// Edits to its environment are NAME=value, or a NAME to remove.
	Edits []string
}

// Depends reports whether a variable is among those that an answer is filed under.
// Whatever selection or activation reads has to be.
func Depends(name string) bool {
	for _, part := range []string{"CUENV", "CUDA", "NVCC", "PATH", "HOME", "ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "OCL_ICD"} {
		for i := 0; i+len(part) <= len(name); i++ {
			if name[i] == part[0] && name[i:i+len(part)] == part {
				return true
			}
		}
	}
	return name == "CC" || name == "CXX"
}
