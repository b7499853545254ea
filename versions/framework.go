package versions

import (
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/fault"
)

// Framework is a Python package that is built for one CUDA.
type Framework string

// The frameworks.
const (
	Torch       Framework = "torch"
	JAX         Framework = "jax"
	TensorFlow  Framework = "tensorflow"
	CuPy        Framework = "cupy"
	ONNXRuntime Framework = "onnxruntime"
)

// Frameworks lists them. Where two differ in their CUDA, the earlier counts.
func Frameworks() []Framework { return []Framework{Torch, JAX, TensorFlow, CuPy, ONNXRuntime} }

// ParseFramework reads a framework's name.
func ParseFramework(text string) (Framework, error) {
	name := Framework(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "py"), "-gpu"))
	if !slices.Contains(Frameworks(), name) {
		return "", fault.WithHint(fmt.Errorf("%.60q is not a framework", text), "it takes torch, jax, tensorflow, cupy or onnxruntime")
	}
	return name, nil
}
