package cuda

import (
	"path/filepath"
	"slices"
	"strings"

	"cuenv/versions"
)

// component is an optional part of a toolkit. Its name is the same for every source.
type component struct {
	name    string
	profile versions.Profile // the smallest that holds it; none if it comes only by name
	marker  string           // a file that shows it in a toolkit with no receipt
	library string           // as -l names it, if programs load one; the runtime profile holds these
}

var components = []component{
	{"cublas", versions.ProfileDefault, "include/cublas_v2.h", "cublas"},
	{"cufft", versions.ProfileDefault, "include/cufft.h", "cufft"},
	{"curand", versions.ProfileDefault, "include/curand.h", "curand"},
	{"cusolver", versions.ProfileDefault, "include/cusolverDn.h", "cusolver"},
	{"cusparse", versions.ProfileDefault, "include/cusparse.h", "cusparse"},
	{"npp", versions.ProfileDefault, "include/npp.h", "nppc"},
	{"nvjpeg", versions.ProfileDefault, "include/nvjpeg.h", "nvjpeg"},
	{"cufile", versions.ProfileDefault, "include/cufile.h", "cufile"},
	{"nvrtc", versions.ProfileDefault, "include/nvrtc.h", "nvrtc"},
	{"nvjitlink", versions.ProfileDefault, "include/nvJitLink.h", "nvJitLink"},
	{"nvfatbin", versions.ProfileDefault, "include/nvFatbin.h", "nvfatbin"},
	{"nvml", versions.ProfileDefault, "include/nvml.h", ""},
	{"nvtx", versions.ProfileDefault, "include/nvtx3", "nvToolsExt"},
	{"profiler-api", versions.ProfileDefault, "include/cuda_profiler_api.h", ""},
	{"cuobjdump", versions.ProfileDefault, "bin/cuobjdump", ""},
	{"cuxxfilt", versions.ProfileDefault, "bin/cu++filt", ""},
	{"nvdisasm", versions.ProfileDefault, "bin/nvdisasm", ""},
	{"nvprune", versions.ProfileDefault, "bin/nvprune", ""},
	{"gdb", versions.ProfileFull, "bin/cuda-gdb", ""},
	{"sanitizer", versions.ProfileFull, "bin/compute-sanitizer", ""},
	{"cupti", versions.ProfileFull, "include/cupti.h", ""},
	{"nvprof", versions.ProfileFull, "bin/nvprof", ""},
	{"nsight-compute", versions.ProfileFull, "bin/ncu", ""},
	{TileComponent, versions.ProfileFull, "bin/tileiras", ""},
	// NVIDIA's archive is up to a gigabyte, so no profile brings it.
	{"nsight-systems", "", "bin/nsys", ""},
	{"nsight-systems-ui", "", "bin/nsys-ui", ""},
	// Its loader would shadow the system's on LD_LIBRARY_PATH, so no profile brings it.
	{"opencl", "", "lib64/libOpenCL.so", ""},
	{CompatComponent, "", "compat/libcuda.so.1", ""},
	{StaticComponent, "", "lib64/libcudart_static.a", ""},
}

// TileComponent is the assembler of CUDA Tile, which came with 13.1.
const TileComponent = "tileiras"

// ComponentsIn is ComponentsOf for one release, without what came only after it.
func ComponentsIn(profile versions.Profile, release versions.Version) []string {
	return slices.DeleteFunc(ComponentsOf(profile), func(name string) bool { return name == TileComponent && release.Compare("13.1") < 0 })
}

// StaticComponent is the static archives of whichever libraries a toolkit has.
const StaticComponent = "static"

// CompatComponent is NVIDIA's user-space driver for running a toolkit on an older kernel driver.
const CompatComponent = "compat"

// Compat returns the directory and the version of the toolkit's own user-space driver, if it has one.
func (h Home) Compat() (dir string, version versions.Version) {
	for _, library := range h.files.Glob(h.Dir, "compat/libcuda.so.*.*") {
		version, _ = versions.ParseVersion(strings.TrimPrefix(filepath.Base(library), "libcuda.so."))
		dir = filepath.Dir(library)
	}
	return dir, version
}

// ComponentNames lists every component.
func ComponentNames() []string {
	var names []string
	for _, c := range components {
		names = append(names, c.name)
	}
	return names
}

// ComponentsOf lists what a profile holds beyond the compiler and libcudart.
func ComponentsOf(profile versions.Profile) []string {
	var names []string
	for _, c := range components {
		if c.profile != "" && profile.Includes(c.profile) || profile == versions.ProfileRuntime && c.library != "" {
			names = append(names, c.name)
		}
	}
	return names
}

// Lacks returns those of the named components that the toolkit's files do not show.
func (h Home) Lacks(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		i := slices.IndexFunc(components, func(c component) bool { return c.name == name })
		return i >= 0 && h.shows(components[i])
	})
}

// lacksArchive reports whether one of the maths libraries, which every release since 6.5 has both ways, is only there as a shared one.
func (h Home) lacksArchive() bool {
	return slices.ContainsFunc([]string{"cublas", "cufft", "curand", "cusparse", "nppc"}, func(library string) bool {
		stem := filepath.Join(h.Lib(), "lib"+library)
		return h.files.Exists(stem+".so") && !h.files.Exists(stem+"_static.a")
	})
}

func (h Home) shows(c component) bool {
	if c.name == StaticComponent && h.lacksArchive() {
		return false
	}
	// A distribution has the header and the stub in one package, and the library in another.
	if name := "lib" + c.library + ".so"; c.library != "" && h.files.Exists(filepath.Join(h.Lib(), "stubs", name)) &&
		len(h.files.Glob(h.Lib(), name+"*")) == 0 {
		return false
	}
	return h.files.Exists(h.path(c.marker)) || h.files.IsProgram(h.path(c.marker)) || h.files.Exists(h.path("extras/CUPTI/"+c.marker))
}
