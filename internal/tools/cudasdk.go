package tools

// NVIDIA's samples: the GPU Computing SDK, and what followed it.
var _ = register(func() Tool {
	return Tool{Name: "cuda-sdk", Role: Samples, OtherSources: []string{"nvidia-installer", "github"},
		Variables: []string{"NVSDKCOMPUTE_ROOT"}}
})
