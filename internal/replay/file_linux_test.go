package replay

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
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
	file, data := Encode(argv, environ, cache, Basis{Variables: []string{"PATH", "CC"}, Stamps: []string{absent, ""}}, want)
	testkit.Lacks(t, string(data), "TERM")
	testkit.Write(t, file, string(data))
	holds := func(argv, environ []string) bool {
		got, ok := Recall(argv, environ)
		return ok && reflect.DeepEqual(got, want)
	}
	testkit.Equal(t, holds([]string{"nvcc", "+12", "b.cu"}, []string{environ[1], environ[0], "TERM=b"}), true)
	testkit.Equal(t, holds([]string{"nvcc", "+13"}, environ), false)
	testkit.Equal(t, holds(argv, append(environ[:3:3], "CUENV_GCC=9")), false)
	testkit.Equal(t, holds(argv, append(environ[:3:3], "CC=")), false)
	testkit.Write(t, absent, "")
	testkit.Equal(t, holds(argv, environ), false)
	testkit.Must(t, os.Remove(absent))
	testkit.Write(t, file, string(data[:len(data)-1]))
	testkit.Equal(t, holds(argv, environ), false)
	testkit.Write(t, file, strings.Replace(string(data), "A=b", "A=c", 1))
	_, recalled := Recall(argv, environ)
	testkit.Equal(t, recalled, false)
}

func FuzzAnswer(f *testing.F) {
	argv, environ := []string{"nvcc"}, []string{"CUENV_CACHE=/c", "PATH=/bin"}
	question, _, _, _ := locate(argv, environ)
	_, data := Encode(argv, environ, "/c", Basis{Variables: []string{"PATH"}, Stamps: []string{"/absent", ""}},
		Answer{Program: "/x", Edits: []string{"A=b"}})
	f.Add(split(string(data))[1])
	f.Fuzz(func(t *testing.T, body string) {
		if _, ok := decode(body, question, environ); ok && body != string(data) {
			t.Fatal("an answer without its checksum was taken")
		}
		answer, ok := decode(string(join(strconv.FormatUint(hash(body), 36), body)), question, environ)
		if ok && (answer.Skip < 0 || answer.Skip > 1 || !strings.Contains(body, answer.Stdout)) {
			t.Fatalf("got %+v", answer)
		}
	})
}
