package tools

import "cuenv/versions"

func init() { register(nccl) }

func nccl() Tool {
	return Tool{
		Name:      "nccl",
		Role:      Library,
		LinuxOnly: true,
		Known:     []versions.Version{"2"},
		Licence:   "the BSD 3-Clause licence",
		Conda:     Conda{Packages: []string{"nccl"}},
		Variables: []string{"NCCL_ROOT", "NCCL_HOME"},
		Headers:   "nccl.h nccl_device.h",
		Libraries: "nccl",
		Trial: Trial{
			What: "an NCCL program", Command: "nvcc", File: "nccl.cpp", Flags: []string{"-lnccl"},
			Source: "#include <nccl.h>\nint main() { int version; return ncclGetVersion(&version); }\n",
		},
	}
}
