package tools

import "cuenv/versions"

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
			return nil
		},
		Trial: &Trial{What: "a cuDNN program", Command: "nvcc", File: "cudnn.cpp", Source: trialCuDNN, Flags: []string{"-lcudnn"}},
	}
}
