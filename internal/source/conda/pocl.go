package conda

import (
	"path/filepath"
	"slices"

	"cuenv/internal/fsutil"
	"cuenv/internal/hostcc"
	"cuenv/internal/source"
	"cuenv/versions"
)

func poclRecipe() recipe {
	const cpuDriver = "pocl-cpu" // Plain pocl brings the CUDA driver too.
	return recipe{
		packages: []string{cpuDriver},
		releases: func(c catalogue, _ versions.Version) []versions.Version { return c.versionsOf(cpuDriver) },
		specs: func(_ catalogue, r source.Request) (specs, components []string, err error) {
			return []string{cpuDriver + "==" + string(r.Version), "ocl-icd", "opencl-headers", "clinfo"}, nil, nil
		},
		licence: "the MIT licence, with LLVM under Apache-2.0",
		shape:   shapePocl,
	}
}

// shapePocl gathers what users see of the prefix in sdk: the headers, the loader and clinfo.
func shapePocl(dir string, _ []record) error {
	for _, name := range []string{"bin/clinfo", "include/CL", "lib/libOpenCL.so", "lib/libOpenCL.so.1"} {
		if err := fsutil.LinkIfAbsent("../../"+name, filepath.Join(dir, "sdk", name)); err != nil {
			return err
		}
	}
	loaded := slices.Concat(fsutil.Glob(dir, "lib/libpocl.so"), fsutil.Glob(dir, "lib/libLLVM*.so*"), fsutil.Glob(dir, "lib/libclang*.so*"), fsutil.Glob(dir, "lib/libicuuc.so"))
	return hostcc.SetRuntimeAside(dir, loaded)
}
