package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"cuenv/internal/source/vendorfile"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
	"cuenv/versions"
)

// Stand-ins for NVIDIA's old installers, laid out as packagers' recipes describe them.

// oldToolkit has no version file and no library links, and an nvcc that prints the gcc that it would use.
func oldToolkit(version versions.Version, gccLimit string, libDirs ...string) pack.Files {
	f := pack.Files{
		"bin/nvcc":                   "#!/bin/sh\necho nvcc " + string(version) + " with $(gcc)\n",
		"include/cuda_runtime_api.h": toolkitFiles(version, "")["include/cuda_runtime_api.h"],
		"include/host_config.h":      "#error -- unsupported GNU version! gcc " + gccLimit + " are not supported!\n",
		"install-linux.pl":           "#!/usr/bin/perl\n",
	}
	for _, dir := range libDirs {
		f[dir+"/libcudart.so."+string(version)] = dir
	}
	return f
}

var driver = pack.Files{"nvidia-installer": "#!/bin/sh\n", "libcuda.so.319.37": ""}.OldestRunfile("NVIDIA Accelerated Graphics Driver for Linux-x86_64 319.37")

func laterSamples(toolkitPath string) pack.Files {
	makefile := "CUDA_PATH ?= \"" + toolkitPath + "\"\nall:\n\t@$(CUDA_PATH)/bin/nvcc\n"
	return pack.Files{
		"Makefile": "all:\n", "common/inc/helper_cuda.h": "",
		"0_Simple/vectorAdd/Makefile": makefile, "0_Simple/vectorAdd/vectorAdd.cu": "",
		"1_Utilities/deviceQuery/Makefile": makefile, "1_Utilities/deviceQuery/deviceQuery.cpp": "",
	}
}

// nested is the layout of 5.0 to 10.0.
func nested(innerName string, toolkit pack.Files) string {
	return pack.Files{
		"cuda-installer.pl":                        "#!/usr/bin/perl\n",
		"run_files/" + innerName:                   toolkit.Runfile("NVIDIA CUDA"),
		"run_files/cuda-samples-linux.run":         laterSamples("/usr/local/cuda-5.5").Under("cuda-samples").Runfile("NVIDIA CUDA Samples"),
		"run_files/NVIDIA-Linux-x86_64-319.37.run": driver,
		"run_files/unforeseen.run":                 driver,
	}.Runfile("NVIDIA CUDA")
}

var gpuComputingSDK = pack.Files{
	"install-sdk-linux.pl":               "#!/usr/bin/perl\n",
	"sdk/Makefile":                       "all:\n",
	"sdk/shared/Makefile":                "all:\n\tmkdir -p lib && g++ >lib/libshrutil_x86_64.a\n",
	"sdk/C/common/Makefile":              "all:\n\tmkdir -p ../lib && g++ >../lib/libcutil_x86_64.a\n",
	"sdk/C/common/Makefile_paramgl":      "all:\n\texit 1\n",
	"sdk/C/common/common.mk":             "CUDA_INSTALL_PATH ?= /usr/local/cuda\nall:\n\t@cat ../../../shared/lib/libshrutil_x86_64.a ../../lib/libcutil_x86_64.a; echo $(CUDA_INSTALL_PATH)\n",
	"sdk/C/src/deviceQuery/Makefile":     "include ../../common/common.mk\n",
	"sdk/C/src/deviceQuery/query.cpp":    "",
	"sdk/C/src/bandwidthTest/Makefile":   "include ../../common/common.mk\n",
	"sdk/C/src/bandwidthTest/measure.cu": "",
}.Runfile("NVIDIA GPU Computing SDK")

var cudaTools = pack.Files{"CUPTI/include/cupti.h": "", "Debugger/Readme.txt": ""}.Runfile("NVIDIA CUDA Tools")

// builds is the layout of 10.1 and later.
func builds(components pack.Files) string {
	return components.Under("builds").With(pack.Files{"cuda-installer": "\x7fELF", "builds/NVIDIA-Linux-x86_64-440.33.01.run": driver}).Runfile("NVIDIA CUDA PACKAGE")
}

func inTargets(version versions.Version, newestGCC string) pack.Files {
	f := pack.Files{"include": "-> targets/x86_64-linux/include", "lib64": "-> targets/x86_64-linux/lib"}
	for name, text := range oldToolkit(version, "versions later than "+newestGCC, "lib") {
		if !strings.HasPrefix(name, "bin/") {
			name = "targets/x86_64-linux/" + name
		}
		f[name] = text
	}
	return f
}

func gccArchive(version string) string {
	program := "#!/bin/sh\necho " + version + "\n"
	return pack.Files{"bin/gcc": program, "bin/g++": program, "lib/gcc/x86_64-linux-gnu/" + version + "/crtbegin.o": ""}.Under("gcc-" + version).TarGz()
}

// serve makes the directory ~/mirror the user's mirror of every vendor, and returns a log of what was fetched.
func (u *user) serve() *screen {
	log, files := &screen{}, http.FileServer(http.Dir(u.in("mirror").dir))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(log, r.URL.Path)
		files.ServeHTTP(w, r)
	}))
	u.Cleanup(server.Close)
	u.env["CUENV_SOURCE"] = "nvidia"
	for _, name := range []string{"NVIDIA", "GCC", "SAMPLES"} {
		u.env["CUENV_"+name+"_MIRROR"] = server.URL
	}
	return log
}

// withOldCompilers gives the user stand-ins for the old compilers and their sysroots.
func (u *user) withOldCompilers() *user {
	u.channel()
	u.serve()
	for _, version := range []string{"4.4.7", "4.6.4", "4.8.5", "5.3.0", "5.4.0", "5.5.0"} {
		u.write("mirror/gcc-"+version+".tar.xz", gccArchive(version))
	}
	return u
}

// publish puts stand-ins on the mirror under the catalogue's names, and gives
// the user a cuenv that differs from the real one only in their checksums.
func (u *user) publish(installers pack.Files) {
	u.Helper()
	table, err := filepath.Abs("../internal/source/vendorfile/catalogue.tsv")
	testkit.Must(u, err)
	text := testkit.Read(u, table)
	for _, l := range vendorfile.Catalogue() {
		if data, ok := installers[l.Name()]; ok {
			u.write(path.Join("mirror", l.Path()), data)
			text = strings.ReplaceAll(text, l.Name()+"\t"+l.Checksum, fmt.Sprintf("%s\t%x", l.Name(), sha256.Sum256([]byte(data))))
		}
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {table: u.write("catalogue.tsv", text)}})
	testkit.Must(u, err)
	build := exec.Command("go", "build", "-overlay", u.write("overlay.json", string(overlay)), "-o", u.path("own/cuenv"), "cuenv/cmd/cuenv")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	testkit.Must(u, build.Run())
	u.env["PATH"] = u.path("own") + ":" + u.env["PATH"]
}

// release puts redistributable archives and their manifest on the mirror.
func (u *user) release(label string, packages map[string]pack.Files, compress func(pack.Files) string) {
	type file struct {
		Path   string `json:"relative_path"`
		SHA256 string `json:"sha256"`
		Size   string `json:"size"`
	}
	manifest := map[string]map[string]file{}
	for name, contents := range packages {
		stem := name + "-linux-x86_64-" + label + "-archive"
		data := compress(contents.With(pack.Files{"LICENSE": name}).Under(stem))
		f := file{name + "/linux-x86_64/" + stem + ".tar.xz", fmt.Sprintf("%x", sha256.Sum256([]byte(data))), fmt.Sprint(len(data))}
		u.write("mirror/compute/cuda/redist/"+f.Path, data)
		manifest[name] = map[string]file{"linux-x86_64": f}
	}
	text, err := json.Marshal(manifest)
	testkit.Must(u, err)
	u.write("mirror/compute/cuda/redist/redistrib_"+label+".json", string(text))
}

// fakeRelease is a stand-in release, whose manifest lists a driver too.
func (u *user) fakeRelease(label versions.Version) {
	u.fakeGCC(u.system("usr/bin"), "-11", "11.3.0")
	u.release(string(label), map[string]pack.Files{
		"cuda_nvcc":      {"bin/nvcc": toolkitFiles(label, "")["bin/nvcc"], "include/crt/host_config.h": toolkitFiles(label, "13")["include/crt/host_config.h"]},
		"cuda_cudart":    {"lib/libcudart.so": "-> libcudart.so.1", "lib/libcudart.so.1": "", "pkg-config/cudart.pc": "cudaroot=/usr/local/cuda\n"},
		"libcublas":      {"include/cublas_v2.h": ""},
		"cuda_nvrtc":     {"include/nvrtc.h": ""},
		"libcusparse":    {"include/cusparse.h": "", "lib/libcusparse.so": ""},
		"libnvjitlink":   {"lib/libnvJitLink.so": ""},
		"nsight_compute": {"nsight-compute/2024.1/ncu": "#!/bin/sh\necho ncu\n"},
		"nvidia_driver":  {"lib/libcuda.so.1": ""},
	}, pack.Files.TarGz)
}

// filter returns data as a real program transforms it.
func (u *user) filter(data, program string, args ...string) string {
	cmd := exec.Command(testkit.Program(u, program), args...)
	cmd.Stdin = strings.NewReader(data)
	out, err := cmd.Output()
	testkit.Must(u, err)
	return string(out)
}
