package tools

import "cuenv/versions"

func init() { register(cutensor) }

func cutensor() Tool {
	return Tool{
		Name:    "cutensor",
		Role:    Library,
		Known:   []versions.Version{"1", "2"},
		Licence: "NVIDIA's licence for cuTENSOR, which is among its files",
		Conda:   Conda{Packages: []string{"cutensor"}},
		NVIDIA:  "cutensor",
		Archives: Archives{Key: "libcutensor", Unnamed: func(v versions.Version) []versions.Version {
			switch {
			case v.Compare("1.6.2") < 0:
				return []versions.Version{"10.2", "11"}
			case v.Compare("2") < 0:
				return []versions.Version{"10.2", "11", "12"}
			}
			return []versions.Version{"11", "12"}
		}},
		Variables: []string{"CUTENSOR_ROOT"},
		Loads:     []string{"cublas"},
		Headers:   "cutensor.h cutensorMg.h cutensorMp.h",
		Libraries: "cutensor cutensorMg cutensorMp",
		Limits:    []Limit{{From: "1", GPU: "6.0"}, {From: "2.3", GPU: "7.5"}},
		Trial: Trial{
			What: "a cuTENSOR program", Command: "nvcc", File: "cutensor.cpp", Flags: []string{"-lcutensor"},
			Source: "#include <cutensor.h>\nint main() { return cutensorGetVersion() == 0; }\n",
		},
	}
}
