package tools

func init() { register(cudaSDK) }

// cudaSDK is NVIDIA's samples: the GPU Computing SDK, and what followed it.
func cudaSDK() Tool {
	return Tool{Name: "cuda-sdk", Role: Samples, OtherSources: []string{"nvidia-installer", "github"},
		Variables: []string{"NVSDKCOMPUTE_ROOT"}}
}
