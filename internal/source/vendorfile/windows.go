package vendorfile

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/internal/source/archive"
)

// toolkitDirs are the top directories of a toolkit on Windows.
var toolkitDirs = []string{"bin", "include", "lib", "nvvm", "extras", "nvml", "src", "sanitizer"}

// notToolkit are the starts of the names of an installer's other parts: drivers, its own files, and what is large and not needed to build.
var notToolkit = []string{
	"display", "nvi2", "nvcontainer", "nvtelemetry", "nvapp", "nv3d", "gfe", "hdaudio", "physx", "ppc", "msvcrt", "shadowplay", "update",
	"nsight", "cuda_nsight", "libnvvp", "visual_profiler", "cuda_nvvp", "cuda_visual_profiler",
	"doc", "cuda_documentation", "samples", "cudasamples", "cuda_samples", "demo_suite", "cuda_demo_suite",
}

// placeInExe says where a path of NVIDIA's .exe goes. Each component lies one directory down, and from 11.0 two.
func placeInExe(name string) string {
	lower := strings.ToLower(name)
	parts := strings.Split(name, "/")
	if at := strings.Index(lower, cuda.IntegrationDir+"/"); at >= 0 {
		return path.Join(mainDir, cuda.IntegrationDir, name[at+len(cuda.IntegrationDir):])
	}
	switch base := path.Base(name); {
	case path.Ext(lower) == ".nvi":
	case name == "EULA.txt", len(parts) <= 3 && (base == "version.json" || base == "version.txt"):
		return path.Join(mainDir, base)
	case hasAnyPrefix(lower, notToolkit...), len(parts) < 3:
	case hasAnyPrefix(lower, "cuda_", "lib", "cccl") && len(parts) > 3:
		return path.Join(mainDir, path.Join(parts[2:]...))
	case slices.Contains(toolkitDirs, strings.ToLower(parts[1])):
		return path.Join(mainDir, path.Join(parts[1:]...))
	}
	return ""
}

// msiDir takes all that an .msi installs, since only its nvcc shows which directory is the toolkit.
const msiDir = "msi"

// arrangeMSI finds the toolkit, and gathers into it the build rules that would go into Visual Studio's directories.
func (c *Contents) arrangeMSI() error {
	var root string
	var rules []string
	err := fsutil.WalkRegular(c.path(msiDir), func(file string, _ fs.FileInfo) error {
		switch lower := strings.ToLower(filepath.ToSlash(file[len(c.dir):])); {
		case strings.HasSuffix(lower, "/bin/nvcc.exe") && root == "":
			root = filepath.Dir(filepath.Dir(file))
		case path.Ext(lower) == ".rules", strings.Contains(lower, "/buildcustomizations/"):
			rules = append(rules, file)
		}
		return nil
	})
	if err != nil || root == "" {
		return err
	}
	for _, file := range rules {
		dir := filepath.Join(root, cuda.IntegrationDir, "MSBuildExtensions")
		if strings.EqualFold(filepath.Ext(file), ".rules") {
			dir = filepath.Join(root, cuda.IntegrationDir, "rules")
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		if err := fsutil.LinkOrCopy(file, filepath.Join(dir, filepath.Base(file))); err != nil {
			return err
		}
	}
	return archive.Move(root, c.Main())
}
