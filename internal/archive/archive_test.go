package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/files"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
)

// read returns an archive's regular files, those of installers inside it too.
func read(data string) (pack.Files, error) {
	got := pack.Files{}
	var visit Visit
	visit = func(e Entry) error {
		if e.IsInstaller() {
			return e.Walk(visit)
		}
		text, err := io.ReadAll(io.LimitReader(e, 1<<20))
		if e.Typeflag == tar.TypeReg {
			got[e.Name] = string(text)
		}
		return err
	}
	return got, Walk(strings.NewReader(data), visit)
}

func extract(dir, data string) error {
	return Unpack(dir, func(t *Target) error {
		return Walk(strings.NewReader(data), func(e Entry) error { return t.Put(e, func(name string) string { return name }) })
	})
}

var sample = pack.Files{"bin/nvcc": "#!/bin/sh\n", "doc/a b": "text"}

func expect(t *testing.T, data string) {
	t.Helper()
	if got, err := read(data); err != nil || !maps.Equal(got, sample) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheRealMakeself(t *testing.T) {
	makeself, dir := testkit.Program(t, "makeself"), t.TempDir()
	testkit.Must(t, extract(dir, sample.Tar()))
	licence := testkit.Write(t, filepath.Join(t.TempDir(), "licence"), "Terms \"apply\"\nskip=3\nfilesizes=1\nThe end\n")
	for _, flags := range []string{"--gzip --sha256", "--bzip2", "--xz", "--zstd", "--nocomp", "--nocomp --nomd5", "--license " + licence} {
		t.Run(strings.Fields(flags)[0], func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "a.run")
			testkit.Must(t, exec.Command(makeself, append(strings.Fields(flags), dir, file, "label", "./x")...).Run())
			data := testkit.Read(t, file)
			expect(t, data)
			_, err := read(data[:len(data)-20])
			testkit.Equal(t, errors.Is(err, ErrTruncated), true)
			_, err = read(data[:len(data)-20] + "damage" + data[len(data)-14:])
			testkit.Contains(t, fmt.Sprint(err), "wrong checksum")
		})
	}
}

func TestTheRealDpkg(t *testing.T) {
	dpkg, dir := testkit.Program(t, "dpkg-deb"), filepath.Join(t.TempDir(), "p")
	testkit.Must(t, extract(dir, sample.With(pack.Files{"DEBIAN/control": "Package: p\nVersion: 1\nArchitecture: all\n"}).Tar()))
	for _, compressor := range []string{"gzip", "xz", "zstd", "none"} {
		testkit.Must(t, exec.Command(dpkg, "-Z"+compressor, "--build", dir).Run())
		expect(t, testkit.Read(t, dir+".deb"))
	}
}

func TestOlderHeadersAndNesting(t *testing.T) {
	expect(t, sample.OldestRunfile("x"))
	data := sample.Runfile("x")
	for range maxDepth - 1 {
		data = pack.Files{"inner": data}.Deb()
	}
	expect(t, data)
	_, err := read(pack.Files{"inner": data}.Runfile("x"))
	testkit.Contains(t, fmt.Sprint(err), "nested more than 4 deep")
}

func TestACutFileIsNeverTakenForWhole(t *testing.T) {
	for _, data := range []string{sample.Runfile("x"), sample.OldestRunfile("x"), sample.TarGz(), sample.Deb()} {
		for size := range len(data) - 1 {
			if _, err := read(data[:size]); err == nil {
				t.Fatalf("%d bytes of %.20q passed", size, data)
			}
		}
	}
}

func TestTheSizeLimitIsMetBeforeAnythingIsWritten(t *testing.T) {
	var data bytes.Buffer
	testkit.Must(t, tar.NewWriter(&data).WriteHeader(&tar.Header{Name: "huge", Size: 65 << 30, Format: tar.FormatGNU}))
	testkit.Contains(t, fmt.Sprint(extract(t.TempDir(), data.String())), "limit of 64 GiB")
}

func TestNothingIsWrittenOutsideAndNoLinkLeadsThere(t *testing.T) {
	base := files.Real(t.TempDir())
	names := rapid.SampledFrom([]string{"a", "b", "a/b", "a/b/c", "b/x", "a/victim", "b/victim", ".", "..", "../victim", "a/..", "a/b/..", "b/../victim", base, base + "/victim"})
	victim, dir := testkit.Write(t, base+"/victim", "safe"), base+"/target"
	testkit.Property(t, func(r *rapid.T) {
		var data bytes.Buffer
		w := tar.NewWriter(&data)
		for range rapid.IntRange(1, 6).Draw(r, "entries") {
			kind := rapid.SampledFrom([]byte{tar.TypeSymlink, tar.TypeSymlink, tar.TypeReg, tar.TypeLink, tar.TypeDir}).Draw(r, "kind")
			testkit.Must(t, w.WriteHeader(&tar.Header{Typeflag: kind, Name: names.Draw(r, "name"), Linkname: names.Draw(r, "link")}))
		}
		testkit.Must(t, errors.Join(w.Close(), os.RemoveAll(dir)))
		err := extract(dir, data.String())
		if entries, _ := os.ReadDir(base); len(entries) != 2 || testkit.Read(t, victim) != "safe" {
			r.Fatalf("wrote outside: %v", entries)
		}
		for _, path := range append(files.Glob(dir, "*"), files.Glob(dir, "*/*")...) {
			if err == nil && (!strings.HasPrefix(files.Real(path), dir) || files.Same(path, victim)) {
				r.Fatalf("%s leads outside", path)
			}
		}
	})
}

func TestAChainOfLinksThatEndsOutsideIsRemoved(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, extract(dir, pack.Files{"a": "-> .", "a/d": "-> ..", "b": "-> a/..", "e": "-> later/../a/..", "c": "-> /usr/lib"}.Tar()))
	testkit.Equal(t, fmt.Sprint(files.Glob(dir, "*")), "["+dir+"/a]")
}

func fuzzWalk(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		got, _ := read(data)
		for name := range got {
			if !filepath.IsLocal(name) {
				t.Errorf("visited %q", name)
			}
		}
	})
}

func FuzzMakeself(f *testing.F) {
	fuzzWalk(f, sample.Runfile("x"), sample.OldestRunfile("x"), pack.Files{"../x": ""}.Runfile("x"),
		"#!/bin/sh\n# Makeself\nskip=\"4\"\nfilesizes=\"-1 99999999999999999999\"\n", "#!/bin/sh\n# Makeself\nlicensetxt=\"\nskip=-5\n")
}

func FuzzDeb(f *testing.F) {
	fuzzWalk(f, sample.Deb(), pack.Files{"var/a.deb": sample.Deb(), "../x": ""}.Deb(), debMagic+strings.Repeat(" ", 35)+"9999999999`\n")
}
