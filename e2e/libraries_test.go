package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/store"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
	"cuenv/versions"
)

func (u *user) cudnnHeader(specs string) string {
	u.Helper()
	return testkit.Read(u, u.environ(specs)["CUDNN_ROOT"]+"/include/cudnn.h")
}

func TestProjectsShareAToolkitAndDifferInCuDNN(t *testing.T) {
	u := newUser(t)
	u.channel()
	a, b, c := u.in("a"), u.in("b"), u.in("c")
	a.cuenv("use 12.4 --profile minimal")
	testkit.Contains(t, a.cuenv("use cudnn@8").stderr, "cublas, nvrtc for cuda 12.4.1", "cudnn 8.9.7.29")
	b.cuenv("use 12.4 cudnn@latest")
	c.cuenv("use cudnn@9.14 13.0 --profile minimal")
	testkit.Equal(t, a.environ("")["CUDA_HOME"], b.environ("")["CUDA_HOME"])
	testkit.Equal(t, a.cudnnHeader("")+" "+b.cudnnHeader("")+" "+c.cudnnHeader(""), "8.9.7.29=12 9.14.0.64=12 9.14.0.64=13")
	testkit.Equal(t, b.cudnnHeader("13.0"), "9.14.0.64=13")
	testkit.Lacks(t, u.tree(u.store().Dir("cudnn", "")), "cublas")
	testkit.Contains(t, b.cuenv("list cudnn").stdout, "* cudnn  9.14.0.64  installed, for cuda 12", "for cuda 13", " kB ")
	testkit.Lacks(t, c.cuenv("list cudnn --remote").stdout, "8.9")

	a.refused(1, "exec 13.0 -- env", "cudnn 8 for cuda 13 is not installed")
	before := u.tree(u.home + "/c")
	c.refused(1, "use cudnn@8", "no source has cudnn 8 for cuda 13", "for cuda 13 there are 9.14.0.64")
	delete(u.env, "CUENV_SOURCE") // A source that cannot be reached hides none of that.
	c.refused(1, "use cudnn@8", "cannot list what nvidia has", "for cuda 13 there are 9.14.0.64")
	testkit.Equal(t, u.tree(u.home+"/c"), before)
	u.refused(1, "install cudnn@9", "no toolkit is selected")

	testkit.Contains(t, u.cuenv("uninstall cudnn@9.14").stderr, "for cuda 12 is used by:\n  ~/b", "removed cudnn 9.14.0.64 for cuda 13")
}

func TestCuDNNFromNVIDIAsManifests(t *testing.T) {
	u := newUser(t)
	u.serve()
	u.fakeRelease("12.4.1")
	archive := func(version, cuda string) string {
		stem := "cudnn-linux-x86_64-" + version + "_cuda" + cuda + "-archive"
		data := pack.Files{"include/cudnn.h": version + "=" + cuda, "lib/libcudnn.so": ""}.Under(stem).TarGz()
		u.write("mirror/compute/cudnn/redist/"+stem+".tar.xz", data)
		return fmt.Sprintf(`{"relative_path": "%s.tar.xz", "sha256": "%x", "size": "%d"}`, stem, sha256.Sum256([]byte(data)), len(data))
	}
	manifest := func(label, version, platform string) {
		u.write("mirror/compute/cudnn/redist/redistrib_"+label+".json", `{"cudnn": {"version": "`+version+`", "linux-x86_64": `+platform+`}}`)
	}
	manifest("8.9.7.29", "8.9.7.29", archive("8.9.7.29", "12"))
	manifest("9.10.2", "9.10.2.21", `{"cuda11": `+archive("9.10.2.21", "11")+`, "cuda12": `+archive("9.10.2.21", "12")+`}`)
	manifest("9.20.0", "9.20.0.48", `{"cuda13": `+archive("9.20.0.48", "13")+`}`)

	u.cuenv("use 12.4 cudnn@9 --profile minimal")
	testkit.Equal(t, u.cudnnHeader(""), "9.10.2.21=12")
	testkit.Equal(t, fsutil.Direct.Exists(u.environ("")["CUDA_HOME"]+"/include/cublas_v2.h"), true)
	u.cuenv("use cudnn@8.9.7.29")
	testkit.Equal(t, u.cudnnHeader(""), "8.9.7.29=12")
	u.refused(1, "use cudnn@9.20", "for cuda 12 there are 8.9.7.29, 9.10.2.21")
}

func TestCuDNNGivesWayToWheels(t *testing.T) {
	u := newUser(t)
	u.channel()
	u.cuenv("use 12.4 cudnn@9 --profile minimal")
	root := u.environ("")["CUDNN_ROOT"]
	testkit.Write(t, root+"/lib/libcudnn.so.9", "")
	u.write("venv/lib/python3.12/site-packages/nvidia/cudnn/lib/libcudnn.so.9", "")
	u.env["VIRTUAL_ENV"] = u.path("venv")
	testkit.Lacks(t, u.environ("")["LD_LIBRARY_PATH"], root)
	testkit.Contains(t, u.environ("")["LIBRARY_PATH"], root)
}

func TestPoclListsTheSystemsVendorsToo(t *testing.T) {
	u := newUser(t)
	pocl := u.store().Dir("pocl", "7.1")
	testkit.Write(t, pocl+"/sdk/bin/clinfo", "#!/bin/sh\ncat \"$OCL_ICD_VENDORS\"*.icd\n")
	testkit.Must(t, store.WriteReceipt(pocl, store.Receipt{Tool: "pocl", Version: "7.1"}, nil))
	u.cuenv("use pocl@7")
	ours := pocl + "/lib/libpocl.so.2\n"
	testkit.Equal(t, u.run(u.path("bin/clinfo")).stdout, ours)
	testkit.Write(t, u.system("etc/OpenCL/vendors/nvidia.icd"), "libnvidia-opencl.so.1\n")
	testkit.Equal(t, u.run(u.path("bin/clinfo")).stdout, ours+"libnvidia-opencl.so.1\n")
	u.env["OCL_ICD_VENDORS"] = u.write("mine.icd", "libmine.so\n")
	testkit.Equal(t, u.run(u.path("bin/clinfo")).stdout, ours+"libmine.so\n")
}

func TestIdenticalFilesAreStoredOnce(t *testing.T) {
	u := newUser(t)
	u.channel()
	u.cuenv("install 12.4.0 12.4.1 --profile minimal --with nvrtc,curand")
	header := func(version versions.Version, name string) string {
		return u.store().Dir("cuda", version) + "/include/" + name
	}
	testkit.Equal(t, fsutil.Direct.Same(header("12.4.0", "nvrtc.h"), header("12.4.1", "nvrtc.h")), true)
	testkit.Equal(t, fsutil.Direct.Same(header("12.4.0", "curand.h"), header("12.4.1", "curand.h")), false)
	u.cuenv("uninstall 12.4.0")
	testkit.Equal(t, strings.Count(testkit.Read(t, header("12.4.1", "nvrtc.h")), "\n"), 100)
}
