package cuda

import (
	"os"
	"strings"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/versions"
)

func TestObjections(t *testing.T) {
	for _, c := range []struct {
		cuda, gcc  versions.Version
		arch, want string
	}{
		{"12.4.1", "13.4.0", "amd64", ""},
		{"12.4.1", "14.1.0", "amd64", "is too new for it"},
		{"12.4.1", "4.8.5", "amd64", "is too old for it"},
		{"5.5.22", "4.8.5", "amd64", ""},
		{"5.5.22", "4.9.0", "amd64", "is too new for it"},
		{"11.2.2", "10.3.0", "amd64", "crashes on <chrono> with it"},
		{"11.2.2", "10.4.0", "amd64", ""},
		{"11.5", "11.4.0", "amd64", "fails on <functional> with it"},
		{"11.6.2", "11.4.0", "amd64", ""},
		{"9.1.85", "6.4.0", "amd64", "fails on <tuple> with it"},
		{"12.4.1", "13.2.0", "arm64", "fails on Arm with it"},
		{"12.4.1", "13.2.0", "amd64", ""},
		{"19.0", "22.1.0", "amd64", ""},
	} {
		accepts, _ := GCCFor(c.cuda)
		if got := Objection(c.cuda, accepts, c.gcc, c.arch); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestTheTableAgreesWithThePublishedLimits(t *testing.T) {
	data, err := os.ReadFile("../../../shared/facts/compat.tsv")
	if err != nil {
		testkit.Missing(t, "../shared")
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		row := strings.Split(line, "\t")
		cuda := versions.Version(row[0])
		release, _ := ReleaseOf(cuda)
		if driver, _ := versions.ParseVersion(row[5]); release.Linux != driver ||
			strings.ReplaceAll(string(release.OldestGPU+release.NewestGPU), ".", "") != row[8]+row[9] {
			t.Errorf("cuda %s: got %v", cuda, release)
		}
		accepts, suggested := GCCFor(cuda)
		if want := (CompilerRange{versions.Version(row[1]), versions.Version(row[2])}); want.Max != "" && accepts != want {
			t.Errorf("cuda %s: got %v, want %v", cuda, accepts, want)
		}
		if objection := Objection(cuda, accepts, suggested+".9", "amd64"); objection != "" {
			t.Errorf("cuda %s: the suggested gcc %s %s", cuda, suggested, objection)
		}
	}
}
