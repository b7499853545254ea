package infer

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/versions"
)

// PythonOf returns a project's environment. Its Prefix is empty if it has none.
func PythonOf(h host.Host, getenv func(string) string, project string) host.Python {
	return h.PythonOfProject(getenv, project, func(p host.Python) bool { return len(ReadPython(p).Frameworks) > 0 })
}

// PythonInUse is PythonOf, or else the system's.
func PythonInUse(h host.Host, getenv func(string) string, project string) host.Python {
	if python := PythonOf(h, getenv, project); python.Prefix != "" {
		return python
	}
	return h.SystemPython(getenv)
}

// ReadPython returns what the frameworks in an environment were built with. It reads their files, and imports nothing.
func ReadPython(python host.Python) Findings {
	var f file
	for _, site := range python.SitePackages() {
		f.readBuildInfo(versions.Torch, site, "torch/version.py", `^cuda\b[^=]*=\s*['"]([\d.]+)`)
		f.readBuildInfo(versions.TensorFlow, site, "tensorflow/python/platform/build_info.py",
			`cuda_version(?:_number)?['"]?\s*[,:=]\s*['"](\d+\.[\d.]+)`)
		f.readBuildInfo(versions.ONNXRuntime, site, "onnxruntime/capi/build_and_package_info.py", `^cuda_version\s*=\s*['"]([\d.]+)`)
		for _, pattern := range []string{"cupy*-info", "jax_cuda*-info", "jaxlib-*-info", "onnxruntime_gpu-*-info", "jax_cuda*_plugin"} {
			for _, dir := range fsutil.Direct.Glob(site, pattern) {
				name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(dir), ".dist-info"), "-")
				version, build, _ := strings.Cut(version, "+")
				f.name = filepath.Base(dir) // Its place must not make it count as an example's.
				f.readPackage(0, pkg{name: name, version: version, build: build}, Installed)
				f.placeIn(site)
			}
		}
		f.Bundled = f.Bundled || len(fsutil.Direct.Glob(site, "nvidia/*/lib/libcublas.so*")) > 0
	}
	f.Bundled = f.Bundled || python.Prefix != "" && len(fsutil.Direct.Glob(python.Prefix, "lib/libcublas.so*")) > 0
	f.tidy()
	return f.Findings
}

// placeIn gives the evidence that has only a file's name its whole path.
func (f *file) placeIn(site string) {
	for n := range f.Wishes {
		if f.Wishes[n].File == f.name {
			f.Wishes[n].File = filepath.Join(site, f.name)
		}
	}
	for n := range f.Frameworks {
		if f.Frameworks[n].File == f.name {
			f.Frameworks[n].File = filepath.Join(site, f.name)
		}
	}
}

var (
	cudnnInInfo   = lazily(`cudnn_version(?:_number)?['"]?\s*[,:=]\s*['"](\d)['".]`)
	versionInInfo = lazily(`(?m)^__version__\s*=\s*['"](\d+\.\d+)`)
)

func (f *file) readBuildInfo(name versions.Framework, site, path, pattern string) {
	text, err := fsutil.Direct.ReadText(filepath.Join(site, path))
	if err != nil {
		return
	}
	top, _, _ := strings.Cut(path, "/")
	found := Framework{Name: name, Dir: filepath.Join(site, top),
		Evidence: Evidence{File: filepath.Join(site, path), Says: "has " + Title(name)}}
	states := regexp.MustCompile(pattern)
	numbered(text, func(n int, line string) {
		if m := states.FindStringSubmatch(line); m != nil {
			found.CUDA, found.Line = seriesOf(m[1]), n
		}
	})
	if m := versionInInfo().FindStringSubmatch(text); m != nil {
		found.Version = versions.Version(m[1])
	}
	found.CuDNN = describe(name).releaseFor(string(found.Version)).cudnn
	if m := cudnnInInfo().FindStringSubmatch(text); m != nil {
		found.CuDNN = versions.Version(m[1])
	}
	if name != versions.ONNXRuntime || found.CUDA != "" { // Its package's name tells the builds apart.
		f.addFramework(found)
	}
}

// torchLimits gives, from each CUDA on, the newest gcc that every PyTorch builds extensions with.
var torchLimits = []struct{ cuda, gcc versions.Version }{
	{"11.0", "9"}, {"11.1", "10"}, {"11.4", "11"}, {"11.8", ""}, {"12.0", "12"}, {"12.3", "13"}, {"13.0", "15"}, {"13.1", ""},
}

// GCCLimits returns the oldest and the newest gcc that a framework builds extensions with, under a toolkit. Either may be "".
// An installed PyTorch has its own table, which is at times stricter than nvcc.
func (w Framework) GCCLimits(toolkit versions.Version) (oldest, newest versions.Version) {
	if w.Name != versions.Torch {
		return "", ""
	}
	if w.Version.Compare("2.13") >= 0 {
		oldest = "11"
	} else if w.Version.Compare("2.1") >= 0 {
		oldest = "9"
	}
	if text, err := fsutil.Direct.ReadLongText(filepath.Join(w.Dir, "utils/cpp_extension.py")); w.Dir != "" && err == nil {
		_, table, _ := strings.Cut(text, "\nCUDA_GCC_VERSIONS")
		table, _, _ = strings.Cut(table, "}")
		row := regexp.MustCompile(`['"]` + regexp.QuoteMeta(string(toolkit.Truncate(2))) + `['"]\s*:.*\(\s*(\d+)\s*,\s*\d+\s*\)\s*\)`)
		if m := row.FindStringSubmatch(table); m != nil {
			tooNew, _ := strconv.Atoi(m[1])
			newest = versions.Version(strconv.Itoa(tooNew - 1))
		}
		return oldest, newest
	}
	for _, row := range torchLimits {
		if toolkit.Compare(row.cuda) >= 0 {
			newest = row.gcc
		}
	}
	return oldest, newest
}

// Framework returns the strongest evidence of a framework.
func (f Findings) Framework(name versions.Framework) (Framework, bool) {
	for _, w := range f.Frameworks {
		if w.Name == cmp.Or(name, w.Name) {
			return w, true
		}
	}
	return Framework{}, false
}
