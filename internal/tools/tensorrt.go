package tools

import (
	_ "embed"

	"cuenv/versions"
)

func init() { register(tensorrt) }

//go:embed tensorrt.tsv
var tensorrtArchives string

func tensorrt() Tool {
	return Tool{
		Name:    "tensorrt",
		Role:    Library,
		Known:   []versions.Version{"10", "11"},
		Licence: "NVIDIA's licence for TensorRT, https://docs.nvidia.com/deeplearning/tensorrt/latest/reference/sla.html",
		Conda: Conda{Packages: []string{"libnvinfer", "libnvinfer-headers"}, Parts: []Part{
			{Name: "libnvinfer-devel"}, {Name: "libnvinfer-plugin", Optional: true}, {Name: "libnvinfer-plugin-devel", Optional: true},
			{Name: "libnvonnxparser", Optional: true}, {Name: "libnvonnxparser-devel", Optional: true}, {Name: "tensorrt-tools", Optional: true},
		}},
		NVIDIA:    "tensorrt",
		Archives:  Archives{Catalogue: tensorrtArchives},
		Variables: []string{"TENSORRT_ROOT", "TRT_ROOT"},
		Commands:  []string{"trtexec"},
		Headers:   "NvInfer.h NvInfer*.h NvOnnxParser.h",
		Libraries: "nvinfer nvinfer_plugin nvinfer_lean nvonnxparser tensorrt",
		Limits:    []Limit{{From: "10", GPU: "7.0"}, {From: "10.5", GPU: "7.5"}},
		Trial: Trial{
			What: "a TensorRT program", Command: "nvcc", File: "tensorrt.cpp", Flags: []string{"-lnvinfer"},
			Source: "#include <NvInfer.h>\nint main() { return getInferLibVersion() == 0; }\n",
		},
	}
}
