package tools

import "cuenv/versions"

// CUDASDK names the tool that holds NVIDIA's samples: the GPU Computing SDK, and what followed it.
const CUDASDK = "cuda-sdk"

func cudaSDK() Tool {
	return Tool{
		Name:     CUDASDK,
		Optional: true,
		Series:   majorMinor,
		Activate: func(a *Activation, i versions.Installation) error {
			a.Change.Set("NVSDKCOMPUTE_ROOT", i.Path)
			return nil
		},
	}
}
