package vendorfile

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/source/archive"
)

// PutPackage writes the files of a distribution's package where NVIDIA has them.
func PutPackage(t *archive.Target, r io.Reader, h host.Host) error {
	return archive.Walk(r, func(e archive.Entry) error {
		return t.Put(e, func(name string) string { return placeDistributed(name, h) })
	})
}

// placeDistributed takes the first rule that matches. Left out are the scripts and links that name paths under /usr.
func placeDistributed(name string, h host.Host) string {
	const private = "usr/lib/nvidia-cuda-toolkit/"
	system, include, lib := "usr/lib/"+h.Multiarch()+"/", h.CUDATarget("")+"/include/", h.CUDATarget("")+"/lib/"
	if slices.Contains([]string{"usr/bin/nvcc", private + "bin/gcc", private + "bin/g++", private + "bin/nvcc.profile"}, name) {
		return ""
	}
	for _, rule := range [][2]string{
		{private + "bin/cicc", "nvvm/bin/cicc"},
		{private + "bin/nvopencc", "open64/bin/nvopencc"},
		{private + "bin/", "bin/"},
		{private + "lib/", "open64/lib/"},
		{private + "libdevice/", "nvvm/libdevice/"},
		{private + sanitizer + "/", sanitizer + "/"},
		{"usr/bin/" + sanitizer, sanitizer + "/" + sanitizer},
		{"usr/bin/TreeLauncher", sanitizer + "/TreeLauncher"},
		{"usr/bin/", "bin/"},
		{"usr/include/nvvm.h", "nvvm/include/nvvm.h"},
		{"usr/include/", include},
		{system + "libnvvm.", "nvvm/lib64/libnvvm."},
		{system + "pkgconfig", ""},
		{system, lib},
		{"usr/share/cmake/", lib + "cmake/"},
		{"usr/share/doc/" + compilerPackage + "/copyright", "EULA.txt"},
	} {
		if rest, ok := strings.CutPrefix(name, rule[0]); ok && rule[1] != "" {
			return path.Clean(rule[1] + rest)
		} else if ok {
			break
		}
	}
	return ""
}

const sanitizer = "compute-sanitizer"

// relocatableProfile finds everything from nvcc's own directory. The distribution's names paths under /usr.
const relocatableProfile = `TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
LD_LIBRARY_PATH += $(TOP)/nvvm/lib64:
PATH += $(TOP)/open64/bin:$(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/%[1]s/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/%[1]s/lib/stubs" "-L$(TOP)/%[1]s/lib"
`

// ArrangeDistribution makes a CUDA_HOME of the files at dir, which may have joined an installed toolkit.
func ArrangeDistribution(dir string, h host.Host) error {
	home := cuda.HomeAt(fsutil.Direct, dir)
	if !fsutil.Direct.IsProgram(home.NVCC()) || !fsutil.Direct.Exists(filepath.Join(dir, h.CUDATarget(""), "include/cuda_runtime_api.h")) {
		return fault.WithHint(errors.New("the packages hold no nvcc, or no headers"),
			"download %s and %s again", compilerPackage, headersPackage)
	}
	if err := cmp.Or(h.CheckProgram(home.NVCC()), checkNVVM(dir), home.LinkTargets()); err != nil {
		return err
	}
	// The names of libraries whose packages were not given. They come back with those.
	for _, link := range slices.Concat(fsutil.Direct.Glob(home.Lib(), "*"),
		fsutil.Direct.Glob(dir, "nvvm/lib64/*"), fsutil.Direct.Glob(dir, "bin/*")) {
		if !fsutil.Direct.Exists(link) {
			if err := os.Remove(link); err != nil {
				return err
			}
		}
	}
	err := cmp.Or(home.LinkLibraryNames(), cuda.HomeAt(fsutil.Direct, filepath.Join(dir, "nvvm")).LinkLibraryNames())
	if profile := filepath.Join(dir, "bin/nvcc.profile"); err == nil && !fsutil.Direct.Exists(profile) {
		err = fsutil.Replace(profile, fmt.Appendf(nil, relocatableProfile, h.CUDATarget("")), 0o666)
	}
	if err == nil && fsutil.Direct.IsProgram(filepath.Join(dir, sanitizer, sanitizer)) { // It finds its libraries beside itself.
		err = home.Launch(sanitizer, sanitizer+"/"+sanitizer)
	}
	return err
}

// checkNVVM is for the releases whose cicc loads that library.
func checkNVVM(dir string) error {
	cicc, err := elf.Open(filepath.Join(dir, "nvvm/bin/cicc"))
	if err != nil {
		return nil //nolint:nilerr // The oldest releases have none.
	}
	defer cicc.Close()
	needed, _ := cicc.ImportedLibraries()
	for _, name := range needed {
		if number, ok := strings.CutPrefix(name, "libnvvm.so."); ok && !fsutil.Direct.Exists(filepath.Join(dir, "nvvm/lib64", name)) {
			return MissingPackages("libnvvm" + number)
		}
	}
	return nil
}
