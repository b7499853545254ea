package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/madeup"
	"cuenv/internal/testkit/pack"
)

// load reads a tree, less the names that start with one of skip.
func (u *user) load(dir string, skip ...string) pack.Files {
	tree := pack.Files{}
	testkit.Must(u, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir(), slices.ContainsFunc(skip, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		case entry.Type() == fs.ModeSymlink:
			tree[name] = "-> " + fsutil.Direct.LinkTarget(filepath.Join(dir, name))
		default:
			tree[name] = testkit.Read(u, filepath.Join(dir, name))
		}
		return err
	}))
	return tree
}

// vendorProfile finds things as NVIDIA's own does, which conda-forge's does not.
const vendorProfile = `TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
`

// rawPackages returns a prefix as micromamba makes it, with none of cuenv's changes.
func (u *user) rawPackages(specs ...string) string {
	prefix := u.system("prefix")
	u.run("micromamba", append([]string{"create", "-qy", "--override-channels", "-c", "conda-forge", "-p", prefix}, specs...)...)
	return prefix
}

func TestRealNVCCInEachOfNVIDIAsFormats(t *testing.T) {
	u := newRealUser(t).project()
	u.withSystemGCC()
	prefix := u.rawPackages("cuda-nvcc-impl=12.4.131", "cuda-version=12.4")
	compiler := u.load(prefix+"/bin").Under("bin").With(u.load(prefix+"/nvvm", "lib64").Under("nvvm"),
		pack.Files{"bin/nvcc.profile": vendorProfile})
	runtime := u.load(prefix+"/targets/x86_64-linux", "bin", "nvvm", "lib/libnvptx")
	inTargets := runtime.Under("targets/x86_64-linux").With(pack.Files{"include": "-> targets/x86_64-linux/include",
		"lib64": "-> targets/x86_64-linux/lib"})
	u.serve()
	check := func(u *user, arguments, version string) {
		testkit.Contains(u, u.cuenv("install "+arguments).stderr, "compiled a test kernel", "cuda "+version+" is installed")
		testkit.Contains(u, u.sh(version, buildWithNVCC), "nvcc 12.4, gcc ")
		testkit.Contains(u, u.sh(version, buildWithLanguage+" && rm -r l"), "nvcc 12.4, gcc ")
		testkit.Contains(u, u.sh(version, buildWithPackage+" && rm -r p"), "cudart 12040")
	}

	u.step("archives", func(u *user) {
		madeup.Publish(u, u.path("mirror"), "12.4.1", map[string]pack.Files{"cuda_nvcc": compiler, "cuda_cudart": runtime},
			func(f pack.Files) string { return u.filter(f.Tar(), "xz", "-0", "-T0") })
		check(u, "12.4", "12.4.1")
	})
	u.step("runfile", func(u *user) {
		payload := compiler.Under("builds/cuda_nvcc").With(inTargets.Under("builds/cuda_cudart"),
			pack.Files{"builds/version.json": `{"cuda": {"version": "12.4.0"}}`})
		u.filter(payload.Tar(), "tar", "-xC", u.in("payload").dir)
		// The catalogue has no checksum for this name, so the mirror can serve any toolkit under it.
		file := u.in("mirror/compute/cuda/11.0.1/local_installers").dir + "/cuda_11.0.1_450.36.06_linux.run"
		testkit.Must(u, exec.Command(testkit.Program(u, "makeself"), "--complevel", "1", u.path("payload"),
			file, "NVIDIA CUDA PACKAGE", "./cuda-installer").Run())
		check(u, "11.0.1", "11.0.1")
		testkit.Must(u, os.Link(file, u.path("local.run")))
		check(u, "local.run", "12.4.0")
	})
	u.step("deb", func(u *user) {
		const name = "cuda-repo-debian12-12-4-local_12.4.2-550.54.15-1_amd64.deb"
		u.write(name, pack.Files{
			"cuda-nvcc-12-4_12.4.131-1_amd64.deb":       compiler.Under("usr/local/cuda-12.4").Deb(),
			"cuda-cudart-dev-12-4_12.4.127-1_amd64.deb": inTargets.Under("usr/local/cuda-12.4").Deb(),
			"nvidia-kernel-dkms_550.54.15-1_amd64.deb":  pack.Files{"usr/local/cuda-12.4/driver": ""}.Deb(),
			"Release": "",
		}.Under("var/cuda-repo-debian12-12-4-local").With(pack.Files{"etc/apt/sources.list.d/cuda.list": ""}).Deb())
		check(u, name, "12.4.2")
		testkit.Equal(u, fsutil.Direct.Exists(u.store().Dir("cuda", "12.4.2")+"/driver"), false)
	})
}
