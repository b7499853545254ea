package tools

import "cuenv/versions"

func init() { register(cudss) }

func cudss() Tool {
	return Tool{
		Name:      "cudss",
		Role:      Library,
		Known:     []versions.Version{"0.6", "0.7"},
		Licence:   "NVIDIA's licence for cuDSS, which is among its files",
		Conda:     Conda{Packages: []string{"libcudss"}, Parts: []Part{{Name: "libcudss-dev"}}},
		NVIDIA:    "cudss",
		Archives:  Archives{Key: "libcudss"},
		Variables: []string{"CUDSS_ROOT"},
		Loads:     []string{"cublas"},
		Headers:   "cudss.h",
		Libraries: "cudss",
		Limits:    []Limit{{From: "0", GPU: "6.0"}},
		Trial: Trial{
			What: "a cuDSS program", Command: "nvcc", File: "cudss.cpp", Flags: []string{"-lcudss"},
			Source: "#include <cudss.h>\nint main() { int minor; return cudssGetProperty(MINOR_VERSION, &minor); }\n",
		},
	}
}
