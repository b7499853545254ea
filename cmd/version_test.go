package cmd

import (
	"runtime/debug"
	"testing"

	"cuenv/internal/testkit"
)

func TestAVersionNamesItsCommitOnce(t *testing.T) {
	info := &debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}
	testkit.Equal(t, describeBuild("", info), "devel")
	info.Settings = []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "0123456789abcdef"}}
	testkit.Equal(t, describeBuild("", info), "devel (commit 0123456)")
	testkit.Equal(t, describeBuild("1.2.0", info), "1.2.0 (commit 0123456)")
	testkit.Equal(t, describeBuild("1.2.0-3-g0123456", info), "1.2.0-3-g0123456")
}
