// Package samples copies NVIDIA's samples out of the store, ready to build.
package samples

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/files"
)

// List returns the directories of the samples in an SDK, relative to it.
func List(sdk string) (dirs []string, err error) {
	err = fs.WalkDir(os.DirFS(sdk), ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case slices.Contains([]string{"common", "shared", ".cuenv"}, strings.ToLower(entry.Name())):
			return fs.SkipDir
		case dir != "." && isSample(filepath.Join(sdk, dir)):
			dirs = append(dirs, dir)
			return fs.SkipDir
		}
		return nil
	})
	return dirs, err
}

func isSample(dir string) bool {
	hasSource := len(files.Glob(dir, "*.c*"))+len(files.Glob(dir, "src/*.c*")) > len(files.Glob(dir, "*.cmake"))
	return hasSource && (UsesMake(dir) || files.Exists(filepath.Join(dir, "CMakeLists.txt")))
}

// UsesMake reports whether a directory has a makefile. From 12.8 the samples use CMake.
func UsesMake(dir string) bool { return files.Exists(filepath.Join(dir, "Makefile")) }

// Find returns the directory of the sample with that name, in any letter case.
func Find(dirs []string, name string) (string, error) {
	var similar []string
	for _, dir := range dirs {
		if strings.EqualFold(path.Base(dir), name) {
			return dir, nil
		}
		if strings.Contains(strings.ToLower(path.Base(dir)), strings.ToLower(name)) {
			similar = append(similar, path.Base(dir))
		}
	}
	hint := "`cuenv samples --list` shows them"
	if len(similar) > 0 {
		hint = "did you mean " + strings.Join(similar[:min(5, len(similar))], ", ") + "? " + hint
	}
	return "", fault.WithHint(fmt.Errorf("there is no sample called %q", name), "%s", hint)
}

// Copy copies an SDK to the directory to, without the directories in leaveOut.
// Samples find their helpers by relative path, so the shape stays.
// The makefiles' default toolkit becomes cudaHome, so that they work with no hook too.
func Copy(sdk, to string, leaveOut []string, cudaHome string) error {
	setting := regexp.MustCompile(`(?m)^(\s*CUDA_(?:INSTALL_)?PATH\s*)[?:]?=[ \t]*"?/[^\r\n]*`)
	value := strings.NewReplacer("$", "$$", "#", `\#`).Replace(cudaHome)
	return fs.WalkDir(os.DirFS(sdk), ".", func(name string, entry fs.DirEntry, err error) error {
		from, target := filepath.Join(sdk, name), filepath.Join(to, name)
		switch {
		case err != nil:
			return err
		case name == ".cuenv" || slices.Contains(leaveOut, name):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		case !entry.Type().IsRegular() || !strings.HasPrefix(entry.Name(), "Makefile") && path.Ext(name) != ".mk":
			return files.Copy(from, target)
		}
		text, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(target, setting.ReplaceAllFunc(text, func(line []byte) []byte {
			return fmt.Appendf(nil, "%s?= %s", setting.FindSubmatch(line)[1], value)
		}), 0o666)
	})
}
