package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/madeup"
	"cuenv/internal/testkit/pack"
)

// deb has the real dpkg-deb make a package, and returns its file's name.
func (u *user) deb(name, version, fields string, contents pack.Files) string {
	control := "Package: " + name + "\nVersion: " + version + "\nMaintainer: none\nDescription: none\n" + fields
	if !strings.Contains(fields, "Architecture") {
		control += "Architecture: amd64\n"
	}
	file, dir := name+"_"+version+".deb", u.TempDir()+"/p"
	u.filter(contents.With(pack.Files{"DEBIAN/control": control}).Under("p").Tar(), "tar", "-xC", filepath.Dir(dir))
	testkit.Must(u, exec.Command(testkit.Program(u, "dpkg-deb"), "--build", dir, u.path(file)).Run())
	return file
}

func TestADistributionsPackages(t *testing.T) {
	u := newUser(t)
	u.fakeGCC(u.system("usr/bin"), "-11", "11.3.0")
	const source, lib = "Source: nvidia-cuda-toolkit (11.8.0-5)\n", "usr/lib/x86_64-linux-gnu/"
	stand := madeup.ToolkitFiles("11.8.0", "11")
	compiler := u.deb("nvidia-cuda-toolkit", "11.8.89~11.8.0-5", "Depends: nvidia-cuda-dev (= 1), g++-11 | clang-14\n", pack.Files{
		"usr/bin/nvcc":  "#!/bin/sh\nexec /usr/lib/nvidia-cuda-toolkit/bin/nvcc\n",
		"usr/bin/ptxas": "#!/bin/sh\n", "etc/nvcc.profile": "PATH += /usr/lib",
		"usr/lib/nvidia-cuda-toolkit/bin/nvcc": stand["bin/nvcc"], "usr/lib/nvidia-cuda-toolkit/bin/gcc": "#!/bin/sh\n",
		"usr/lib/nvidia-cuda-toolkit/bin/nvcc.profile": "-> /etc/nvcc.profile",
	})
	headers := u.deb("nvidia-cuda-dev", "11.8.89~11.8.0-5",
		source+"Depends: libcudart11.0 (= 1), libcublas11 (= 1), libcufft10, libcuda1 | libcuda.so.1\n", pack.Files{
			"usr/include/cuda_runtime_api.h": stand["include/cuda_runtime_api.h"],
			"usr/include/crt/host_config.h":  stand["include/crt/host_config.h"], "usr/include/cublas_v2.h": "",
			lib + "libcudart.so": "-> libcudart.so.11.0", lib + "libcublas.so": "-> libcublas.so.11", lib + "stubs/libcublas.so": "",
		})
	runtime := u.deb("libcudart11.0", "11.8.89~11.8.0-5", source, pack.Files{lib + "libcudart.so.11.0": "cudart"})
	blas := u.deb("libcublas11", "11.11.3.6~11.8.0-5", source, pack.Files{lib + "libcublas.so.11": "cublas"})
	fft := u.deb("libcufft10", "11.1.1+~10.9.0.58~11.8.0-5", source, pack.Files{lib + "libcufft.so.10": "cufft"})
	all := strings.Join([]string{runtime, headers, compiler}, " ")

	u.refused(1, "install "+compiler, "needs more packages: nvidia-cuda-dev", "apt-get download nvidia-cuda-dev")
	u.refused(1, "install "+compiler+" "+headers, "needs more packages: libcudart11.0\n")
	u.refused(1, "install "+blas, "only adds to cuda 11.8.0")
	u.refused(1, "install "+all+" "+u.deb("libcurand10", "11.2.2-3", "", pack.Files{}), "libcurand10 of cuda 11.2.2", "one release")
	u.refused(1, "install "+all+" "+u.deb("libnppc11", "11.8.0-5", "Architecture: arm64\n", pack.Files{}), "libnppc11 is for another CPU")
	u.write("cut.deb", u.read(runtime)[:len(u.read(runtime))-20])
	u.refused(1, "install cut.deb "+headers+" "+compiler, "cut.deb: it is truncated")
	testkit.Equal(t, u.tree(u.store().Root), "")

	testkit.Contains(t, u.cuenv("install "+all).stderr, "lacks the libraries of these packages: libcublas11, libcufft10\n",
		"cuda 11.8.0 is installed")
	home := u.store().Dir("cuda", "11.8.0")
	testkit.Equal(t, u.names(home+"/bin"), "nvcc nvcc.profile nvcc.real ptxas")
	testkit.Equal(t, u.names(home+"/lib64"), "libcudart.so libcudart.so.11.0 stubs")
	testkit.Lacks(t, testkit.Read(t, home+"/bin/nvcc.profile"), "/usr")
	u.refused(1, "install 11.8 --with cublas", "has no cublas", "cuenv install FILE")

	testkit.Lacks(t, u.cuenv("install "+blas).stderr, "lacks")
	testkit.Equal(t, testkit.Read(t, home+"/lib64/libcublas.so"), "cublas")
	testkit.Contains(t, u.cuenv("install 11.8 --with cublas").stderr, "already here")
	testkit.Lacks(t, u.cuenv("install "+all+" "+fft).stderr, "lacks", "installed already")
	testkit.Equal(t, fsutil.Direct.Exists(home+"/lib64/libcufft.so") && fsutil.Direct.Exists(home+"/lib64/libcublas.so"), true)
	testkit.Equal(t, u.cuenv("exec 11.8 -- nvcc -V").stdout, "nvcc 11.8.0 -V\n")
	testkit.Contains(t, u.cuenv("install "+all).stderr, "installed already")
}
