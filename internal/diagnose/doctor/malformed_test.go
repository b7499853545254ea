package doctor

import (
	"fmt"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/shellinit"
)

func TestMalformedVariables(t *testing.T) {
	home := t.TempDir()
	for _, c := range []struct{ name, value, want string }{
		{"CUDA_HOME", home, ""},
		{"CUDA_HOME", ":" + home, "a list with a colon"},
		{"CUDA_HOME", home + "/bin", "the directory above bin"},
		{"CUDA_PATH", home + "\r", "carriage return"},
		{"CUDA_HOME", "~/cuda", "from being expanded"},
		{"CUDA_HOME", home + "/gone", "does not exist"},
		{"PATH", "/usr/bin:$CUDA_HOME/bin", "from being expanded"},
		{"PATH", "usr/local/cuda/bin", "does not start with /"},
		{"PATH", "/usr/local/cuda/bin/nvcc", "names a file"},
		{"PATH", "/usr/bin:.:/usr/local/cuda/bin", ""},
		{"LD_LIBRARY_PATH", "/usr/local/cuda/lib64;/opt/lib", "stray"},
		{"TORCH_CUDA_ARCH_LIST", "7.5 8.0;9.0a+PTX;Ampere", ""},
		{"TORCH_CUDA_ARCH_LIST", "8.0,8.6", "has to look like"},
		{"TORCH_CUDA_ARCH_LIST", "86", "has to look like"},
		{"CUDAARCHS", "80-real;90a", ""},
		{"CUDAARCHS", "8.6", "has to look like"},
	} {
		flaws := malformed(shellinit.Environ{c.name: c.value}, false)
		if c.want == "" {
			testkit.Equal(t, len(flaws), 0)
		} else {
			testkit.Contains(t, fmt.Sprint(flaws), c.name, c.want)
		}
	}
}

func TestVisibleDevices(t *testing.T) {
	for value, hides := range map[string]bool{"0": false, "1,0": false, "GPU-25ef": false, "": true, "-1": true, "2": true, "[0,1]": true,
		"all": true} {
		testkit.Equal(t, hidesEveryGPU(value, 2) != "", hides)
	}
}

func TestAnonymousKeepsWordsThatAreNoPaths(t *testing.T) {
	got := Anonymous("cuda 12.4 at /home/cuda/x:/home/cudax:/mnt/cuda/cuda https://a:b@host/x --token=abc", "/home/cuda",
		[]string{"cuda", ""}, nil)
	testkit.Equal(t, got, "cuda 12.4 at ~/x:/home/cudax:/mnt/<user>/<user> https://***@host/x --token=***")
}
