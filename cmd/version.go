package cmd

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// version is set by the linker in builds that know it.
var version string

func buildVersion() string {
	info, _ := debug.ReadBuildInfo()
	return describeBuild(version, cmp.Or(info, &debug.BuildInfo{}))
}

// describeBuild adds the commit to a version that does not hold it already.
func describeBuild(linked string, info *debug.BuildInfo) string {
	name := cmp.Or(linked, strings.Trim(info.Main.Version, "()"), "devel")
	for _, s := range info.Settings {
		if commit := s.Value[:min(len(s.Value), 7)]; s.Key == "vcs.revision" && !strings.Contains(name, commit) {
			return name + " (commit " + commit + ")"
		}
	}
	return name
}
