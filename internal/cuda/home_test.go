package cuda

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/versions"
)

func homeWith(t *testing.T, name, text string) Home {
	t.Helper()
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, name), text)
	return HomeAt(fsutil.Direct, dir)
}

func TestVersionFromFiles(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       versions.Version
	}{
		{"version.json", `{"cuda": {"version": "11.8.0"}, "cuda_nvcc": {"version": "11.8.89"}}`, "11.8.0"},
		{"version.json", `{"cuda": {"version": "12.2.20230823"}}`, "12.2"},
		{"version.json", `{"cuda": {"version": "../x"}}`, ""},
		{"version.txt", "CUDA Version 9.2.88\r\nCUDA Patch Version 9.2.88.1\n", "9.2.88"},
		{"include/cuda_runtime_api.h", "#if CUDART_VERSION > 1\n#define CUDART_VERSION  13000\n", "13.0"},
		{"include/cuda_runtime_api.h", "# define\tCUDART_VERSION 5050\n", "5.5"},
	} {
		testkit.Equal(t, homeWith(t, c.name, c.text).Version(), c.want)
	}
}

func TestNewestGCC(t *testing.T) {
	for text, want := range map[string]versions.Version{
		"gcc versions later than 13 are not supported! Use at your own risk and so on": "13",
		"gcc versions later than 5.3 are not supported!":                               "5.3",
		"gcc 4.7 and up are not supported!":                                            "4.6",
		"no number":                                                                    "",
	} {
		for _, name := range []string{"include/crt/host_config.h", "include/host_config.h"} {
			testkit.Equal(t, homeWith(t, name, "#error -- unsupported GNU version! "+text+"\n#endif\n").NewestGCC(), want)
		}
	}
}

func TestFinishSparesThePackageCacheAndRepeatsSafely(t *testing.T) {
	const header = "extern double sinpi(double x);\nextern float  rsqrtf(float x);\nextern double rsqrt(double x);\n" +
		"extern double cospi(double x) THROW;\n"
	h := homeWith(t, "include/crt/math_functions.h", header)
	testkit.Write(t, h.NVCC(), "#!/bin/sh\n")
	cached := filepath.Join(t.TempDir(), "cached")
	testkit.Must(t, os.Link(h.path("include/crt/math_functions.h"), cached))
	testkit.Equal(t, h.ClashesWithGlibc(40), false)
	testkit.Equal(t, h.ClashesWithGlibc(41), true)

	testkit.Must(t, h.Finish("12.4.1"))
	testkit.Must(t, h.Finish("12.4.1"))
	_, mended := h.header(mathHeader)
	testkit.Contains(t, mended, "sinpi(double x) __CUENV_NOTHROW_2_41;", "rsqrtf(float x) __CUENV_NOTHROW_2_42;", "cospi(double x) THROW;")
	testkit.Equal(t, strings.Count(mended, "Added by cuenv"), 2)
	testkit.Equal(t, h.ClashesWithGlibc(43), false)
	testkit.Equal(t, testkit.Read(t, cached), header)
	testkit.Equal(t, testkit.Read(t, h.path("bin/nvcc.real")), "#!/bin/sh\n")
	testkit.Equal(t, h.Version(), "12.4.1")
}
