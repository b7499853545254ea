package tools

import (
	"fmt"
	"strings"
	"testing"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/internal/testkit"
	"cuenv/versions"
)

func TestAnArchivesNameSaysWhichCUDAsItServes(t *testing.T) {
	for _, c := range []struct{ tool, name, want string }{
		{"cudnn", "cudnn-linux-x86_64-8.7.0.84_cuda10-archive.tar.xz", "8.7.0.84 [10.2]"},
		{"cudnn", "cudnn-linux-x86_64-8.3.1.22_cuda11.5-archive.tar.xz", "8.3.1.22 [11]"},
		{"cudnn", "cudnn-linux-x86_64-8.5.0.96-archive.tar.xz", "8.5.0.96 []"},
		{"cutensor", "libcutensor-linux-x86_64-2.2.0.0-archive.tar.xz", "2.2.0.0 [11 12]"},
		{"cusparselt", "libcusparse_lt-linux-sbsa-0.7.1.0-archive.tar.xz", "0.7.1.0 [12]"},
		{"tensorrt", "TensorRT-10.3.0.26.Ubuntu-22.04.aarch64-gnu.cuda-12.5.tar.gz", "10.3.0.26 [12]"},
		{"tensorrt", "TensorRT-Enterprise-11.1.0.106-Linux-x86_64-cuda-13.3-Release-external.tar.zst", "11.1.0.106 [13]"},
	} {
		version := VersionInName(c.name)
		testkit.Equal(t, fmt.Sprint(version, " ", Named(c.tool).BuildsIn(c.name, version)), c.want)
	}
}

func TestALibraryThatCannotRunSaysWhichOneCan(t *testing.T) {
	machine := func(capability versions.Version, driver string) cuda.Fit {
		return cuda.Fit{Graphics: host.Graphics{Driver: driver, GPUs: []host.GPU{{Name: "a card", Capability: capability, HeldBy: "nvidia"}}}}
	}
	for _, c := range []struct {
		library versions.Installation
		machine cuda.Fit
		want    string
	}{
		{versions.Installation{Tool: "cudnn", Version: "9.10.2", ForCUDA: "12"}, machine("7.0", "550.54"), ""},
		{versions.Installation{Tool: "cudnn", Version: "9.14.0", ForCUDA: "12"}, machine("7.0", "550.54"), "run `cuenv use 'cudnn@<9.11'`"},
		{versions.Installation{Tool: "cudnn", Version: "9.28.1", ForCUDA: "12"}, machine("9.0", "580.65"), ""},
		{versions.Installation{Tool: "cudnn", Version: "9.28.1", ForCUDA: "13"}, machine("9.0", "580.65"), "run `cuenv use 'cudnn@<9.26'`"},
		{versions.Installation{Tool: "cusparselt", Version: "0.7", ForCUDA: "12"}, machine("7.5", "580.65"),
			"programs can be built with it here, and run elsewhere"},
	} {
		testkit.Equal(t, fault.Hint(Unfit(c.library, c.machine, nil)), c.want)
	}
}

func TestEveryLibraryCanBeRecognisedAndTried(t *testing.T) {
	for _, tool := range All() {
		if tool.Role == Library {
			testkit.Contains(t, tool.Trial.Flags[0], "-l"+strings.Fields(tool.Libraries)[0])
			testkit.Lacks(t, strings.Fields(tool.Headers)[0], "*")
			testkit.Must(t, CheckComponents(tool.Loads))
		}
	}
}
