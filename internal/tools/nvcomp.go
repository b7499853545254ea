package tools

import "cuenv/versions"

func init() { register(nvcomp) }

func nvcomp() Tool {
	return Tool{
		Name:      "nvcomp",
		Role:      Library,
		Known:     []versions.Version{"4", "5"},
		Licence:   "NVIDIA's licence for nvCOMP, which is among its files",
		Conda:     Conda{Packages: []string{"libnvcomp"}, Parts: []Part{{Name: "libnvcomp-dev"}}},
		NVIDIA:    "nvcomp",
		Variables: []string{"NVCOMP_ROOT"},
		Headers:   "nvcomp.h nvcomp.hpp nvcomp/*",
		Libraries: "nvcomp nvcomp_cpu",
		Limits:    []Limit{{From: "4", GPU: "6.0"}, {From: "5", GPU: "7.0"}},
		Trial: Trial{
			What: "an nvCOMP program", Command: "nvcc", File: "nvcomp.cpp", Flags: []string{"-lnvcomp"},
			Source: "#include <nvcomp.h>\nint main() { nvcompProperties_t p; return nvcompGetProperties(&p); }\n",
		},
	}
}
