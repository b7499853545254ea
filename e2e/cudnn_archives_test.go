package e2e

import (
	"os"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
)

func TestCuDNNFromItsArchives(t *testing.T) {
	u := newUser(t)
	defines := func(major, minor, patch string) string {
		return "#define CUDNN_MAJOR      " + major + "\n#define CUDNN_MINOR " + minor + "\n#define CUDNN_PATCHLEVEL " + patch + "\n"
	}
	five := pack.Files{"include/cudnn.h": defines("5", "1", "10"), "lib64/libcudnn.so.5.1.10": "five"}.Under("cuda")
	for name, c := range map[string]struct {
		contents   pack.Files
		tree, text string
	}{
		"cudnn-8.0-linux-x64-v5.1.tgz": {five, "5.1.10-cuda8.0", "five"},
		"cudnn-11.2-linux-x64-v8.1.1.33.solitairetheme8": {pack.Files{"include/cudnn.h": "",
			"include/cudnn_version.h": defines("8", "1", "1"), "lib64/libcudnn.so.8": "eight"}.Under("cuda"), "8.1.1.33-cuda11", "eight"},
		"cudnn-linux-x86_64-8.7.0.84_cuda10-archive.tar.xz": {pack.Files{"include/cudnn.h": "",
			"include/cudnn_version.h": defines("8", "7", "0"), "lib/libcudnn.so.8": "late"}.Under("cudnn-archive"), "8.7.0.84-cuda10.2", "late"},
	} {
		u.write(name, c.contents.TarGz())
		u.cuenv("install " + name)
		for _, lib := range []string{"/lib", "/lib64"} {
			testkit.Equal(t, testkit.Read(t, u.store().Dir("cudnn", "")+"/"+c.tree+lib+"/libcudnn.so"), c.text)
		}
	}
	before := u.tree(u.store().Root)
	for name, c := range map[string][2]string{
		"cudnn.tgz": {five.TarGz(), "does not say for which CUDA"},
		"cudnn-9.0-windows10-x64-v7.zip": {pack.Files{"include/cudnn.h": defines("7", "0", "5"),
			"bin/cudnn64_7.dll": ""}.Under("cuda").Zip(), "no library for linux-x86_64"},
		"cudnn-9.0-linux-aarch64-v7.0.5.tgz": {five.With(pack.Files{"cuda/lib64/libcudnn.so.5.1.10": elfHeader(183)}).TarGz(), "another CPU"},
	} {
		u.write(name, c[0])
		u.refused(1, "install "+name, c[1], "hint:")
	}
	testkit.Equal(t, u.tree(u.store().Root), before)

	// A store may hold the build for 10.2 under the name of 10.0.
	testkit.Must(t, os.Rename(u.store().Dir("cudnn", "8.7.0.84")+"-cuda10.2", u.store().Dir("cudnn", "8.7.0.84")+"-cuda10.0"))
	u.stored("10.0.130")
	u.write("cuenv.toml", "cuda = \"10.0\"\ncudnn = \"8\"\n")
	testkit.Contains(t, u.cuenv("current").stderr, "does not work with 10.0", "cuenv use cudnn@7.6")
}
