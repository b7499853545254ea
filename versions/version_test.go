package versions

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

var testTools = []string{"cuda", "gcc"}

func TestParseSpec(t *testing.T) {
	for text, want := range map[string]Spec{
		"12.4": {"cuda", "12.4"}, "CUDA@12": {"cuda", "12"}, "cuda@ v12.10": {"cuda", "12.10"}, "12.04": {"cuda", "12.4"},
		"gcc@4.8.5": {"gcc", "4.8.5"}, "System": {"cuda", System}, "gcc@latest": {"gcc", Latest},
	} {
		got, err := ParseSpec(text, testTools)
		testkit.Must(t, err)
		testkit.Equal(t, got, want)
	}
	for _, text := range []string{"", "12.", ".4", "12..4", "+12", "-1", "1_0", "../../x", "/opt/cuda", "12.4;id",
		"$(id)", "12 4", "gcc@", "clang@3", "١٢", "1.2.3.4.5.6"} {
		if got, err := ParseSpec(text, testTools); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestAcceptedVersionsAreInert(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("0123456789.../v $\n")))).Draw(t, "text")
		v, err := ParseVersion(text)
		if err != nil {
			return
		}
		if again, _ := ParseVersion(string(v)); again != v || strings.Trim(string(v), "0123456789.") != "" ||
			strings.Contains(string(v), "..") {
			t.Fatalf("%q became %q", text, v)
		}
	})
}

func TestOrderAndPrefixesFollowTheNumbers(t *testing.T) {
	numbers := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 2, 9, 10, 11, 100}), 1, 4)
	version := func(parts []int) Version {
		var words []string
		for _, n := range parts {
			words = append(words, strconv.Itoa(n))
		}
		return Version(strings.Join(words, "."))
	}
	testkit.Property(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		if got := version(a).Compare(version(b)); got != slices.Compare(a, b) {
			t.Fatalf("Compare gave %d", got)
		}
		if got := version(a).Matches(version(b)); got != (len(b) <= len(a) && slices.Equal(a[:len(b)], b)) {
			t.Fatalf("Matches gave %t", got)
		}
	})
}
