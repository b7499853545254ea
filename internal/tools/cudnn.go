package tools

import (
	"fmt"

	"cuenv/internal/cuda"
	"cuenv/versions"
)

// CuDNN names NVIDIA's library for neural networks.
const CuDNN = "cudnn"

const trialCuDNN = `#include <cudnn.h>
int main() { return cudnnGetVersion() == 0; }
`

func cudnn() Tool {
	return Tool{
		Name:     CuDNN,
		Optional: true,
		PerCUDA:  true,
		Loads:    []string{"cublas", "nvrtc"},
		Series:   majorMinor,
		Known:    []versions.Version{"7", "8", "9"},
		Activate: func(a *Activation, i versions.Installation) error {
			a.addCUDALibrary(i, "CUDNN_ROOT", "CUDNN_PATH", "CUDNN_HOME")
			if last := cuda.LastCuDNNFor(i.ForCUDA); !cuda.AtMost(i.Version, last) { // An earlier cuenv installed such trees.
				a.notice(fmt.Errorf("%s was built for a later CUDA, and does not work with %s", i, i.ForCUDA), "run `cuenv use cudnn@%s`", last)
			}
			return nil
		},
		Trials: withNVCC("a cuDNN program", "cudnn.cpp", trialCuDNN, "-lcudnn"),
	}
}
