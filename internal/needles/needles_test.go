package needles

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

func TestEveryWordIsFoundAtEveryOffset(t *testing.T) {
	s := New([]string{"include", "cudaMallocAsync", "cudaMallocManaged", "MallocAsync", "包括文件"})
	piece := rapid.OneOf(rapid.SampledFrom(s.Words), rapid.StringMatching(`[a-z _]{0,5}`))
	testkit.Property(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 12).Draw(rt, "pieces"), "")
		counts := make([]int, len(s.Words))
		s.Find([]byte(text), func(word, _ int) { counts[word]++ })
		for n, word := range s.Words {
			if counts[n] != strings.Count(text, word) {
				rt.Fatalf("%s was found %d times in %q", word, counts[n], text)
			}
		}
	})
}
