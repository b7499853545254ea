package tools

import (
	"regexp"

	"cuenv/internal/cuda"
	"cuenv/versions"
)

// BuildsIn returns the CUDAs that a library's archive serves, going by the file's name.
// It reads libcutensor-linux-x86_64-2.3.1.0_cuda12-archive.tar.xz and TensorRT-10.14.1.48.Linux.x86_64-gnu.cuda-13.0.tar.gz.
func (t Tool) BuildsIn(name string, version versions.Version) []versions.Version {
	if match := regexp.MustCompile(`(?i)[._-]cuda-?(\d+(?:\.\d+)?)`).FindStringSubmatch(name); match != nil {
		return []versions.Version{cuda.BuildNamed(versions.Version(match[1]))}
	}
	if t.Archives.Unnamed == nil {
		return nil
	}
	return t.Archives.Unnamed(version)
}

// VersionInName returns the first number of three or four parts in an archive's name, or "".
func VersionInName(name string) versions.Version {
	version, _ := versions.ParseVersion(regexp.MustCompile(`\d+(\.\d+){2,3}`).FindString(name))
	return version
}
