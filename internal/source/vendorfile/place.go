package vendorfile

import (
	"path"
	"slices"
	"strings"
)

// vendorFiles are the installing programs' own, which cuenv never runs.
var vendorFiles = []string{
	"install-linux.pl", "install-sdk-linux.pl", "cuda-installer.pl", "InstallUtils.pm", "uninstall_cuda.pl",
	"cuda-installer", "manifests", "run_files", "install.sh", "shflags", "var",
}

// place says where a path of any era's payload goes. The eras share no top-level
// name that means two things, so none has to be recognised first.
func (c *Contents) place(name string) string {
	top, rest, _ := strings.Cut(name, "/")
	switch {
	case slices.Contains(vendorFiles, top), strings.HasPrefix(name, "etc/apt"):
		return ""
	case top == "builds": // 10.1 and later
		return c.placeBuild(rest)
	case top == "usr":
		return c.placePackaged(rest)
	case top == "sdk": // the GPU Computing SDK
		return path.Join(samplesDir, rest)
	case top == "CUPTI", top == "Debugger", top == "NVML": // cudatools; later toolkits keep these in extras
		return path.Join(mainDir, "extras", name)
	}
	return path.Join(mainDir, name) // Up to 10.0 the innermost payload is the toolkit itself.
}

func (c *Contents) placeBuild(name string) string {
	component, rest, _ := strings.Cut(name, "/")
	switch {
	case name == "EULA.txt", name == "version.json", name == "version.txt":
		return path.Join(mainDir, name)
	case component == "cuda-samples", component == "cuda_samples":
		return path.Join(samplesDir, rest)
	case component == "integration": // Launchers, of which only the sanitizer's has its program installed.
		if base := path.Base(rest); base == "compute-sanitizer" {
			return path.Join(mainDir, "bin", base)
		}
	case hasAnyPrefix(component, "cuda_documentation", "cuda_nsight", "cuda_compat", "libnvidia"):
	case hasAnyPrefix(component, "cuda_", "cuda-toolkit", "lib", "cccl", "cublas"):
		return c.placeInTargets(rest)
	}
	return ""
}

// placePackaged takes a path below a Debian package's /usr.
func (c *Contents) placePackaged(name string) string {
	if rest, ok := strings.CutPrefix(name, "local/cuda-"); ok {
		_, rest, _ = strings.Cut(rest, "/")
		if sample, ok := strings.CutPrefix(rest, "samples/"); ok {
			return path.Join(samplesDir, sample)
		}
		return c.placeInTargets(rest)
	}
	// cuBLAS of 10.1 and 10.2 lies among the system's files.
	if rest, ok := strings.CutPrefix(name, "lib/"+c.host.Multiarch()+"/"); ok && strings.Contains(rest, "blas") {
		return c.placeInTargets("lib64/" + rest)
	}
	if strings.HasPrefix(name, "include/") && strings.Contains(name, "blas") {
		return c.placeInTargets(name)
	}
	return ""
}

// placeInTargets merges components, each of which may have include and lib64 as links or as directories.
func (c *Contents) placeInTargets(name string) string {
	top, rest, _ := strings.Cut(name, "/")
	switch {
	case name == "", name == "include", name == "lib64", strings.HasSuffix(name, "-uninstaller"),
		strings.HasSuffix(name, "/include/include"), strings.HasSuffix(name, "/lib/lib64"):
		return ""
	case top == "include":
		return path.Join(mainDir, c.host.CUDATarget(""), "include", rest)
	case top == "lib64":
		return path.Join(mainDir, c.host.CUDATarget(""), "lib", rest)
	}
	return path.Join(mainDir, name)
}
