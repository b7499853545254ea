package e2e

import (
	"os"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
)

// It opens the libraries by name, as TensorFlow does.
const openingProgram = `#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **names) {
  for (int i = 1; i < count; i++) {
    void *library = dlopen(names[i], RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    size_t (*version)(void) = dlsym(library, "cudnnGetVersion"), (*cudart)(void) = dlsym(library, "cudnnGetCudartVersion");
    if (version) printf("cudnn %zu for %zu", version(), cudart());
  }
}
`

func TestRealRuntimeProfile(t *testing.T) {
	u := newRealUser(t).in("p").project()
	u.run(testkit.Program(t, "gcc"), u.write("open.c", openingProgram), "-ldl", "-o", "open")
	const tensorFlow = "./open libcudart.so.10.0 libcublas.so.10.0 libcufft.so.10.0 libcurand.so.10.0 libcusolver.so.10.0 " +
		"libcusparse.so.10.0 libcudnn.so.7"

	u.refused(1, "use 10.0", "no source has cuda 10.0", "--profile runtime")
	testkit.Lacks(t, u.cuenv("use 10.0 cudnn@7 --profile runtime").stderr, "gcc")
	testkit.Equal(t, u.sh("", tensorFlow), "cudnn 7605 for 10000")
	testkit.Equal(t, u.sh("", `test -f "$CUDA_HOME/nvvm/libdevice/libdevice.10.bc" && echo "${CUDACXX-none}"`), "none")
	testkit.Contains(t, u.cuenv("doctor").stdout, "with the runtime profile nothing is compiled")
	u.refused(127, "exec -- nvcc", "the runtime profile has no compiler")
	u.cuenv("lock")
	u.cuenv("install --locked")

	u.step("cuDNN from a tarball whose name tells nothing", func(u *user) {
		tree := u.environ("")["CUDNN_ROOT"]
		u.write("download.tgz", pack.Files{"include/cudnn.h": testkit.Read(u, tree+"/include/cudnn.h"),
			"lib64/libcudnn.so.7.6.5": testkit.Read(u, tree+"/lib/libcudnn.so.7.6.5")}.Under("cuda").Tar())
		testkit.Must(u, os.Remove(u.path("p/cuenv.lock")))
		u.cuenv("uninstall cudnn@7")
		testkit.Contains(u, u.cuenv("install "+u.path("download.tgz")).stderr, "cudnn 7.6.5 for cuda 10.0 is installed")
		testkit.Equal(u, u.sh("", tensorFlow), "cudnn 7605 for 10000")
	})
}

func TestRealTheRuntimeOf12GrowsIntoAToolkit(t *testing.T) {
	u := newRealUser(t).in("p").project()
	u.run(testkit.Program(t, "gcc"), u.write("open.c", openingProgram), "-ldl", "-o", "open")
	u.cuenv("use 12.4 --profile runtime")
	u.sh("", "./open libcudart.so.12 libcublas.so.12 libcusolver.so.11 libnvrtc.so.12")
	testkit.Equal(t, fsutil.Direct.Exists(u.environ("")["CUDA_HOME"]+"/bin/nvcc"), false)

	u.withSystemGCC()
	testkit.Contains(t, u.cuenv("use 12.4 --profile minimal").stderr, "compiled a test kernel")
	u.write("p/random.cu", "#include <curand.h>\nint main() { int v; return curandGetVersion(&v); }\n")
	u.sh("", "nvcc random.cu -lcurand && ./a.out")
}
