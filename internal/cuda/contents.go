package cuda

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/versions"
)

// Contents says how builds name a component. Headers and Libraries are lists of patterns; a library is as -l names it.
type Contents struct {
	Component, Headers, Libraries string
	// Includes are the components whose headers its own include.
	Includes []string
	// First is the first series that has it, if that is 11.0 or later.
	First versions.Version
}

var contents = []Contents{
	{Component: "cublas", Headers: "cublas.h cublas_v2.h cublas_api.h cublasLt.h cublasXt.h nvblas.h", Libraries: "cublas cublasLt nvblas"},
	{Component: "cufft", Headers: "cufft.h cufftXt.h cufftw.h", Libraries: "cufft cufftw"},
	{Component: "curand", Headers: "curand.h curand_kernel.h curand_mtgp32*.h curand_philox4x32_x.h curand_normal.h curand_uniform.h",
		Libraries: "curand"},
	{Component: "cusolver", Headers: "cusolverDn.h cusolverSp*.h cusolverRf.h cusolverMg.h cusolver_common.h",
		Libraries: "cusolver cusolverMg cusolver_lapack cusolver_metis", Includes: []string{"cublas", "cusparse"}},
	{Component: "cusparse", Headers: "cusparse.h cusparse_v2.h", Libraries: "cusparse"},
	{Component: "npp", Headers: "npp.h nppcore.h nppdefs.h nppi*.h npps*.h", Libraries: "nppc nppi* npps"},
	{Component: "nvjpeg", Headers: "nvjpeg.h", Libraries: "nvjpeg"},
	{Component: "cufile", Headers: "cufile.h", Libraries: "cufile cufile_rdma", First: "11.4"},
	{Component: "nvrtc", Headers: "nvrtc.h", Libraries: "nvrtc nvrtc-builtins nvrtc_builtins"},
	{Component: "nvjitlink", Headers: "nvJitLink.h", Libraries: "nvJitLink", First: "12.0"},
	{Component: "nvfatbin", Headers: "nvFatbin.h", Libraries: "nvfatbin", First: "12.4"},
	{Component: "nvml", Headers: "nvml.h", Libraries: "nvidia-ml nvml"},
	{Component: "nvtx", Headers: "nvToolsExt*.h nvtx3/*", Libraries: "nvToolsExt nvtx3 nvtx3interop"},
	{Component: "profiler-api", Headers: "cuda_profiler_api.h cudaProfiler.h"},
	{Component: "cupti", Headers: "cupti*.h nvperf_*.h", Libraries: "cupti nvperf_host nvperf_target"},
	{Component: "sanitizer", Headers: "sanitizer_callbacks.h sanitizer_patching.h", Libraries: "sanitizer-public"},
	{Component: "opencl", Headers: "CL/*", Libraries: "OpenCL"},
}

// ContentsOf returns how builds name a component. It is zero for one that holds only programs.
func ContentsOf(component string) Contents {
	if at := slices.IndexFunc(contents, func(c Contents) bool { return c.Component == component }); at >= 0 {
		return contents[at]
	}
	return Contents{}
}

// AllContents lists the components that builds name.
func AllContents() []Contents { return contents }

// ComponentOf returns the component that has a header, or else a library as -l names it. It may be "".
func ComponentOf(header, library string) string {
	for _, c := range contents {
		if header != "" && NameMatches(c.Headers, header) || header == "" && NameMatches(c.Libraries, SharedName(library)) {
			return c.Component
		}
	}
	return ""
}

// SharedName returns the name of a library without what marks its static archive.
func SharedName(library string) string {
	name, _, _ := strings.Cut(library, "_static")
	return name
}

// NameMatches reports whether one of a list of patterns matches a name, in any letter case.
func NameMatches(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if !strings.Contains(pattern, "*") {
			if strings.EqualFold(pattern, name) {
				return true
			}
		} else if matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)); matched {
			return true
		}
	}
	return false
}

// LibrariesOf lists the libraries of a component that a toolkit has for linking, as -l names them.
func (h Home) LibrariesOf(component string) (names []string) {
	for _, dir := range []string{h.Lib(), filepath.Join(h.Lib(), "stubs"), h.path("extras/CUPTI/lib64")} {
		for _, file := range slices.Concat(h.files.Glob(dir, "lib*.so"), h.files.Glob(dir, "*.lib")) {
			name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "lib")
			// NVBLAS would take the place of the program's own BLAS.
			if NameMatches(ContentsOf(component).Libraries, name) && name != "nvblas" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
