package archive

import (
	"testing"

	"cuenv/internal/testkit"
)

func TestAnInstallersFilesGetTheirLongPaths(t *testing.T) {
	tables := msiTables{
		directories: map[string]msiDirectory{
			"root": {"", "SourceDir"}, "programs": {"root", ".:PFiles"},
			"cuda": {"programs", "NVIDIA~1|NVIDIA CUDA:SRC~1|source"}, "bin": {"cuda", "bin"},
			"a": {"b", "a"}, "b": {"a", "b"}, "orphan": {"gone", "x"},
		},
		components: map[string]string{"compiler": "bin", "circle": "a", "lost": "orphan"},
		files:      map[string]msiFile{"good": {"compiler", "CUDAFE~1.EXE|cudafe++.exe"}, "circle": {"circle", "x"}, "lost": {"lost", "x"}},
	}
	for key, want := range map[string]string{"good": "NVIDIA CUDA/bin/cudafe++.exe", "circle": "", "lost": "", "unknown": ""} {
		got, err := tables.pathOf(key)
		testkit.Equal(t, got, want)
		testkit.Equal(t, err != nil, want == "")
	}
}
