package cuda

import (
	"fmt"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/versions"
)

func TestAGPUGetsItsOwnArchitectureOrTheNewestOlderOne(t *testing.T) {
	for _, c := range []struct {
		cuda, gpu versions.Version
		want      versions.Arch
	}{
		{"12.4.1", "8.9", "89"}, {"12.4.1", "12.0", "90"}, {"12.8", "10.3", "100"}, {"11.7", "8.9", "86"}, {"13.0", "7.0", ""},
		{"12.9", "11.0", "101"}, {"13.0", "11.0", "110"}, {"11.8", "3.7", "37"}, {"14.0", "13.0", "130"},
	} {
		testkit.Equal(t, BestArch(c.cuda, c.gpu), c.want)
	}
}

func TestEachVariableHasItsOwnSyntax(t *testing.T) {
	testkit.Equal(t, fmt.Sprint(ArchSettings([]versions.Arch{"100f", "86", "90a"})),
		"[{CUDAARCHS 86;90a;100f} {TORCH_CUDA_ARCH_LIST 8.6;9.0a;10.0+PTX} "+
			"{CUPY_NVCC_GENERATE_CODE arch=compute_86,code=sm_86;arch=compute_90a,code=sm_90a;arch=compute_100f,code=sm_100f} "+
			"{FLASH_ATTN_CUDA_ARCHS 80;90;100} {HERMETIC_CUDA_COMPUTE_CAPABILITIES sm_86,sm_90a,compute_100} "+
			"{TF_CUDA_COMPUTE_CAPABILITIES sm_86,sm_90a,compute_100} {CUDA_COMPUTE_CAP 86}]")
}
