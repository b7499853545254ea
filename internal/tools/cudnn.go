package tools

import (
	"fmt"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/versions"
)

func init() { register(cudnn) }

func cudnn() Tool {
	return Tool{
		Name:      "cudnn",
		Role:      Library,
		Known:     []versions.Version{"7", "8", "9"},
		Licence:   "NVIDIA's licence for cuDNN, which is among its files",
		Conda:     Conda{Packages: []string{"cudnn", "libcudnn-dev", "libcudnn"}},
		NVIDIA:    "cudnn",
		Variables: []string{"CUDNN_ROOT", "CUDNN_PATH", "CUDNN_HOME"},
		Loads:     []string{"cublas", "nvrtc"},
		Headers:   "cudnn.h cudnn_*.h",
		Libraries: "cudnn cudnn_*",
		Limits: []Limit{{From: "8.5", GPU: "3.5"}, {From: "8.8", GPU: "5.0"}, {From: "9.11", GPU: "7.5"},
			{From: "9.26", ForCUDA: "13", Driver: "615.71.9"}},
		Caveat: cudnnCaveat,
		Trial: Trial{
			What: "a cuDNN program", Command: "nvcc", File: "cudnn.cpp", Flags: []string{"-lcudnn"},
			Source: "#include <cudnn.h>\nint main() { return cudnnGetVersion() == 0; }\n",
		},
	}
}

// cudnnCaveat warns of a build for CUDA 10.2 that a store holds under the name of 10.0 or 10.1.
func cudnnCaveat(i versions.Installation) error {
	last := cuda.LastCuDNNFor(i.ForCUDA)
	if cuda.AtMost(i.Version, last) {
		return nil
	}
	return fault.WithHint(fmt.Errorf("%s was built for a later CUDA, and does not work with %s", i, i.ForCUDA),
		"run `cuenv use cudnn@%s`", last)
}
