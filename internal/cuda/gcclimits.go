package cuda

import (
	"strings"

	"cuenv/versions"
)

// CompilerRange bounds the compilers for a toolkit. Both ends are inclusive prefixes; an empty one is unknown.
type CompilerRange struct{ Min, Max versions.Version }

// gccByRelease has a row for each release that moved a bound, oldest first.
// nvcc enforces only Max; suggested is the newest gcc that is safe to install for it.
var gccByRelease = []struct {
	cuda      versions.Version
	accepts   CompilerRange
	suggested versions.Version
}{
	{"3.0", CompilerRange{"", "4.4"}, "4.4"},
	{"4.1", CompilerRange{"", "4.5"}, "4.4"},
	{"4.2", CompilerRange{"", "4.6"}, "4.6"},
	{"5.5", CompilerRange{"", "4.8"}, "4.8"},
	{"7.0", CompilerRange{"", "4.9"}, "4.8"},
	{"8.0", CompilerRange{"", "5"}, "5.3"},
	{"9.0", CompilerRange{"", "6"}, "5.4"},
	{"9.2", CompilerRange{"", "7"}, "7"},
	{"10.1", CompilerRange{"", "8"}, "8"},
	{"11.0", CompilerRange{"5", "9"}, "9"},
	{"11.1", CompilerRange{"5", "10"}, "10"},
	{"11.4", CompilerRange{"6", "11"}, "10"},
	{"11.6.2", CompilerRange{"6", "11"}, "11"},
	{"12.0", CompilerRange{"6", "12"}, "11"},
	{"12.2", CompilerRange{"6", "12"}, "12"},
	{"12.4", CompilerRange{"6", "13"}, "13"},
	{"12.8", CompilerRange{"6", "14"}, "14"},
	{"13.0", CompilerRange{"6", "15"}, "15"},
	{"13.4", CompilerRange{"6", "16"}, "16"},
}

// newestKnown is the last release that the table covers.
const newestKnown versions.Version = "13.5"

// failsOnPybind11 is the one symptom that most projects never meet.
const failsOnPybind11 = "fails on pybind11"

// Bearable reports whether most projects build in spite of an objection.
func Bearable(objection string) bool { return strings.Contains(objection, failsOnPybind11) }

// badPairs pass nvcc's version check and then fail on a common header. `make pairs` tries those that can be had, and a test compares.
var badPairs = []struct {
	cudaFrom, cudaTo versions.Version
	gcc              versions.Version
	arch             string // a GOARCH, or "" for all
	symptom          string
}{
	{"8.0", "9.2", "5.5", "", "fails on avx512fintrin.h"},
	{"9.0", "9.1", "6", "", "fails on <tuple>"},
	{"11.1", "11.4", "10.3", "", "crashes on <chrono>"},
	{"11.4", "11.6.1", "11", "", "fails on <functional>"},
	{"12.0", "12.1", "12", "", failsOnPybind11},
	{"11.0", "12.4", "13.2", "arm64", "fails on Arm"},
}

// GCCFor returns the table's range for a toolkit, and the newest gcc to install for it.
// For a release newer than the table there is no upper bound.
func GCCFor(cuda versions.Version) (accepts CompilerRange, suggested versions.Version) {
	for _, row := range gccByRelease {
		if cuda.Compare(row.cuda) >= 0 {
			accepts, suggested = row.accepts, row.suggested
		}
	}
	if !AtMost(cuda, newestKnown) {
		accepts.Max = ""
	}
	return accepts, suggested
}

// AtMost reports whether v is no newer than the last version that starts with limit.
func AtMost(v, limit versions.Version) bool {
	return limit == "" || v.Matches(limit) || v.Compare(limit) < 0
}

// Objection says why gcc does not suit the toolkit, in words that follow the
// compiler's name, or returns "".
func Objection(cuda versions.Version, accepts CompilerRange, gcc versions.Version, arch string) string {
	if !AtMost(gcc, accepts.Max) {
		return "is too new for it"
	}
	if gcc.Compare(accepts.Min) < 0 {
		return "is too old for it"
	}
	for _, bad := range badPairs {
		if gcc.Matches(bad.gcc) && cuda.Compare(bad.cudaFrom) >= 0 && AtMost(cuda, bad.cudaTo) && (bad.arch == "" || bad.arch == arch) {
			return bad.symptom + " with it"
		}
	}
	return ""
}
