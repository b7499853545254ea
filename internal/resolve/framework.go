package resolve

import (
	"strings"

	"cuenv/internal/cuda"
	"cuenv/versions"
)

// addFramework shows the toolkit to a Python framework that would not find all of it through CUDA_HOME.
func (a *Activation) addFramework(home cuda.Home) {
	if home.Shared() {
		return
	}
	switch a.Selection.For {
	case versions.Torch: // It names the toolkit's headers only for .cu files, and conda-forge's build looks in its own prefix.
		a.addSearchPaths(home.Dir, home.Lib())
		a.addCCCL(home.Dir)
	case versions.JAX, versions.TensorFlow: // XLA looks for libdevice in /usr/local/cuda.
		if !strings.ContainsAny(home.Dir, `"\$`) {
			a.setUnlessUserHas(cuda.Setting{Name: "XLA_FLAGS", Value: `--xla_gpu_cuda_data_dir="` + home.Dir + `"`})
		}
	case versions.CuPy, versions.ONNXRuntime:
	}
}
