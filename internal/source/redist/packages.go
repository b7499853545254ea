package redist

import (
	"fmt"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/source"
)

// Only the packages named here are ever fetched: manifests list drivers and daemons too.

// corePackages compile and link a kernel. A release has whichever of them it has.
var corePackages = []string{"cuda_nvcc", "cuda_cudart", "cuda_cccl", "cccl", "cuda_crt",
	"libnvvm", "libnvptxcompiler", "visual_studio_integration"}

// componentPackages gives each component's own package, and then those that it needs where a release has them.
var componentPackages = map[string][]string{
	"cublas":             {"libcublas", "cuda_culibos"},
	"cufft":              {"libcufft", "cuda_culibos"},
	"curand":             {"libcurand", "cuda_culibos"},
	"cusolver":           {"libcusolver", "libcublas", "libcusparse", "libnvjitlink", "cuda_culibos"},
	"cusparse":           {"libcusparse", "libnvjitlink", "cuda_culibos"},
	"npp":                {"libnpp", "cuda_culibos"},
	"nvjpeg":             {"libnvjpeg", "cuda_culibos"},
	"cufile":             {"libcufile"},
	"nvrtc":              {"cuda_nvrtc"},
	"nvjitlink":          {"libnvjitlink"},
	"nvfatbin":           {"libnvfatbin"},
	"nvml":               {"cuda_nvml_dev"},
	"nvtx":               {"cuda_nvtx"},
	"profiler-api":       {"cuda_profiler_api"},
	"cuobjdump":          {"cuda_cuobjdump", "cuda_nvdisasm"},
	"cuxxfilt":           {"cuda_cuxxfilt"},
	"nvdisasm":           {"cuda_nvdisasm"},
	"nvprune":            {"cuda_nvprune"},
	"gdb":                {"cuda_gdb", "cuda_cuobjdump", "cuda_nvdisasm"},
	"sanitizer":          {"cuda_sanitizer_api"},
	"cupti":              {"cuda_cupti"},
	"nvprof":             {"cuda_nvprof", "cuda_cupti"},
	"nsight-compute":     {nsightPackage},
	"opencl":             {"cuda_opencl"},
	cuda.CompatComponent: {compatPackage},
	cuda.StaticComponent: {"cuda_cudart"}, // Each library's archive holds its static form too.
}

const (
	nsightPackage = "nsight_compute"
	compatPackage = "cuda_compat"
)

// choose returns the packages to fetch for a request, and the components that they cover.
func (m manifest) choose(r source.Request, platform string) (packages, components []string, err error) {
	has := func(name string) bool {
		_, ok := m.file(name, platform, r.Version)
		return ok
	}
	if !has("cuda_nvcc") || !has("cuda_cudart") {
		return nil, nil, fault.WithHint(fmt.Errorf("NVIDIA has no cuda %s for %s", r.Version, platform), "choose another version")
	}
	if packages = slices.Clone(corePackages); r.Runtime {
		packages = []string{"cuda_cudart"}
	}
	for _, component := range slices.Concat(r.Required, r.Optional) {
		switch names := componentPackages[component]; {
		case len(names) > 0 && has(names[0]):
			packages, components = append(packages, names...), append(components, component)
		case slices.Contains(r.Required, component):
			return nil, nil, source.NoComponent(Name, component, r.Version)
		}
	}
	slices.Sort(packages)
	return slices.DeleteFunc(slices.Compact(packages), func(name string) bool { return !has(name) || r.Has(name) }), components, nil
}
