package tools

import "cuenv/versions"

func init() { register(cusparselt) }

func cusparselt() Tool {
	return Tool{
		Name:    "cusparselt",
		Role:    Library,
		Known:   []versions.Version{"0.6", "0.7", "0.8", "0.9"},
		Licence: "NVIDIA's licence for cuSPARSELt, which is among its files",
		Conda:   Conda{Packages: []string{"cusparselt"}, Parts: []Part{{Name: "cusparselt-dev", From: "0.8"}}},
		NVIDIA:  "cusparselt",
		Archives: Archives{Key: "libcusparse_lt", Unnamed: func(v versions.Version) []versions.Version {
			if v.Compare("0.4") < 0 {
				return []versions.Version{"11"}
			}
			return []versions.Version{"12"}
		}},
		Variables: []string{"CUSPARSELT_ROOT", "CUSPARSELT_ROOT_DIR"},
		Loads:     []string{"cusparse", "nvrtc"},
		Headers:   "cusparseLt.h",
		Libraries: "cusparseLt",
		Limits:    []Limit{{From: "0", GPU: "8.0"}},
		Trial: Trial{
			What: "a cuSPARSELt program", Command: "nvcc", File: "cusparselt.cpp", Flags: []string{"-lcusparseLt"},
			Source: "#include <cusparseLt.h>\nint main() { int minor; return cusparseLtGetProperty(MINOR_VERSION, &minor); }\n",
		},
	}
}
