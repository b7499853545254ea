package tools

import "cuenv/versions"

const trialNCCL = `#include <nccl.h>
int main() { int version; return ncclGetVersion(&version); }
`

func nccl() Tool {
	return Tool{
		Name:      "nccl",
		Optional:  true,
		LinuxOnly: true,
		PerCUDA:   true,
		Series:    majorMinor,
		Known:     []versions.Version{"2"},
		Activate: func(a *Activation, i versions.Installation) error {
			a.addCUDALibrary(i, "NCCL_ROOT", "NCCL_HOME")
			return nil
		},
		Trials: withNVCC("an NCCL program", "nccl.cpp", trialNCCL, "-lnccl"),
	}
}
