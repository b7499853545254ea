//go:build unix

package memo

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

func TestFieldsHoldAnything(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		fields := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("019:\x00a")))).Draw(t, "fields")
		text := string(join(fields...))
		if got := split(text); !slices.Equal(got, fields) {
			t.Fatalf("got %q", got)
		}
		if got := split(text[:rapid.IntRange(0, len(text)).Draw(t, "kept")]); !slices.Equal(got, fields[:len(got)]) {
			t.Fatalf("a cut file gave %q", got)
		}
	})
}

func TestAnAnswerHoldsOnlyForItsQuestion(t *testing.T) {
	cache := t.TempDir()
	argv, environ := []string{"nvcc", "+12", "a.cu"}, []string{"CUENV_CACHE=" + cache, "PATH=/bin", "TERM=a"}
	absent := filepath.Join(cache, "cuenv.toml")
	want := Answer{Program: "/x", Skip: 1, Edits: []string{"A=b", "C"}}
	file, data := Encode(argv, environ, cache, []string{absent, ""}, want)
	testkit.Write(t, file, string(data))
	holds := func(argv, environ []string) bool {
		got, ok := Recall(argv, environ)
		return ok && reflect.DeepEqual(got, want)
	}
	testkit.Equal(t, holds([]string{"nvcc", "+12", "b.cu"}, []string{environ[1], environ[0], "TERM=b"}), true)
	testkit.Equal(t, holds([]string{"nvcc", "+13"}, environ), false)
	testkit.Equal(t, holds(argv, append(environ[:3:3], "CUENV_GCC=9")), false)
	testkit.Write(t, absent, "")
	testkit.Equal(t, holds(argv, environ), false)
	testkit.Must(t, os.Remove(absent))
	testkit.Write(t, file, string(data[:len(data)-1]))
	testkit.Equal(t, holds(argv, environ), false)
}
