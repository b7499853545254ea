package madeup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
	"cuenv/versions"
)

// ToolkitFiles are a stand-in toolkit, whose nvcc prints its version and arguments.
func ToolkitFiles(version versions.Version, newestGCC string) map[string]string {
	var major, minor int
	_, _ = fmt.Sscanf(string(version), "%d.%d", &major, &minor)
	return map[string]string{
		"bin/nvcc":                   fmt.Sprintf("#!/bin/sh\necho nvcc %s \"$@\"\n", version),
		"bin/nvcc.profile":           "TOP = $(_HERE_)/..\n",
		"include/cuda_runtime_api.h": fmt.Sprintf("#define CUDART_VERSION %d\n", major*1000+minor*10),
		"include/crt/host_config.h": "#error -- unsupported GNU version! gcc versions later than " +
			newestGCC + " are not supported!\n",
		fmt.Sprintf("lib64/libcudart.so.%d", major): "",
	}
}

// WriteToolkit puts ToolkitFiles into dir, and returns dir.
func WriteToolkit(t testing.TB, dir string, version versions.Version, newestGCC string) string {
	for name, text := range ToolkitFiles(version, newestGCC) {
		testkit.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// WriteGCC puts a stand-in gcc and g++ into dir. Each prints its version, and its name ends in suffix.
func WriteGCC(t testing.TB, dir, suffix, version string) {
	for _, name := range []string{"gcc", "g++"} {
		testkit.Write(t, filepath.Join(dir, name+suffix), "#!/bin/sh\necho "+version+"\n")
	}
}

// Publish puts redistributable archives and their manifest on a mirror of NVIDIA.
func Publish(t testing.TB, mirror, label string, packages map[string]pack.Files, compress func(pack.Files) string) {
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
		testkit.Write(t, mirror+"/compute/cuda/redist/"+f.Path, data)
		manifest[name] = map[string]file{"linux-x86_64": f}
	}
	text, err := json.Marshal(manifest)
	testkit.Must(t, err)
	testkit.Write(t, mirror+"/compute/cuda/redist/redistrib_"+label+".json", string(text))
}

// PublishRelease publishes a stand-in release, whose manifest lists a driver too.
func PublishRelease(t testing.TB, mirror string, label versions.Version) {
	Publish(t, mirror, string(label), map[string]pack.Files{
		"cuda_nvcc": {"bin/nvcc": ToolkitFiles(label, "")["bin/nvcc"],
			"include/crt/host_config.h": ToolkitFiles(label, "13")["include/crt/host_config.h"]},
		"cuda_cudart": {"lib/libcudart.so": "-> libcudart.so.1", "lib/libcudart.so.1": "",
			"pkg-config/cudart.pc": "cudaroot=/usr/local/cuda\n"},
		"libcublas":      {"include/cublas_v2.h": ""},
		"cuda_nvrtc":     {"include/nvrtc.h": ""},
		"libcusparse":    {"include/cusparse.h": "", "lib/libcusparse.so": ""},
		"libnvjitlink":   {"lib/libnvJitLink.so": ""},
		"nsight_compute": {"nsight-compute/2024.1/ncu": "#!/bin/sh\necho ncu\n"},
		"nvidia_driver":  {"lib/libcuda.so.1": ""},
	}, pack.Files.TarGz)
}

// Archive is one file of a product at NVIDIA.
type Archive struct {
	// Key is the package's name in the manifest, and Variant is such as cuda12, or "".
	Key, Platform, Version, Variant string
	Files                           pack.Files
}

// Name returns the file's name without its ending.
func (a Archive) Name() string {
	return strings.TrimSuffix(a.Key+"-"+a.Platform+"-"+a.Version+"_"+a.Variant, "_") + "-archive"
}

// PublishProduct puts one release of any product on a mirror, and returns the paths of its archives.
func PublishProduct(t testing.TB, mirror, product, label string, archives ...Archive) (paths []string) {
	dir, manifest := mirror+"/compute/"+product+"/redist/", map[string]map[string]json.RawMessage{}
	encode := func(value any) json.RawMessage {
		text, err := json.Marshal(value)
		testkit.Must(t, err)
		return text
	}
	variants := map[[2]string]map[string]json.RawMessage{}
	for _, a := range archives {
		data, path := a.Files.Under(a.Name()).TarGz(), a.Key+"/"+a.Platform+"/"+a.Name()+".tar.xz"
		paths = append(paths, testkit.Write(t, dir+path, data))
		entry := encode(map[string]string{"relative_path": path, "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(data)))})
		if place := [2]string{a.Key, a.Platform}; a.Variant != "" {
			if variants[place] == nil {
				variants[place] = map[string]json.RawMessage{}
			}
			variants[place][a.Variant] = entry
			entry = encode(variants[place])
		}
		if manifest[a.Key] == nil {
			manifest[a.Key] = map[string]json.RawMessage{"version": encode(a.Version)}
		}
		manifest[a.Key][a.Platform] = entry
	}
	testkit.Write(t, dir+"redistrib_"+label+".json", string(encode(manifest)))
	return paths
}
