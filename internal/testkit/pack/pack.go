// Package pack makes small archives in the formats that vendors use, for tests.
package pack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Files maps names to contents. "-> x" is a symbolic link; scripts and ELF files are executable.
type Files map[string]string

// Under returns the files inside a directory.
func (f Files) Under(dir string) Files {
	moved := Files{}
	for name, text := range f {
		moved[dir+"/"+name] = text
	}
	return moved
}

// With returns the files and more.
func (f Files) With(more ...Files) Files {
	all := maps.Clone(f)
	for _, m := range more {
		maps.Copy(all, m)
	}
	return all
}

// Writing to memory fails only on a mistake in the test.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Tar returns a plain tar archive, in the order of the names.
func (f Files) Tar() string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		text := f[name]
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			header.Typeflag, header.Linkname, header.Size, text = tar.TypeSymlink, target, 0, ""
		} else if strings.HasPrefix(text, "#!") || strings.HasPrefix(text, "\x7fELF") {
			header.Mode = 0o755
		}
		must(w.WriteHeader(header))
		_, err := w.Write([]byte(text))
		must(err)
	}
	must(w.Close())
	return out.String()
}

// TarGz returns a gzipped tar archive.
func (f Files) TarGz() string {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	must(err)
	_, err = w.Write([]byte(f.Tar()))
	must(err)
	must(w.Close())
	return out.String()
}

// tripwire stands where an installer's script would, and leaves a mark if it is ever run.
const tripwire = ": >\"$HOME/installer-was-run\"; exit 1\n"

// Runfile returns an installer with the header fields of makeself 2.1.
func (f Files) Runfile(label string) string {
	payload := f.Under(".").TarGz()
	return fmt.Sprintf("#!/bin/sh\n# Makeself 2.1.5\nCRCsum=\"0000000000\"\nMD5=\"%x\"\nlabel=\"%s\"\nfilesizes=\"%d\"\n"+
		"%s\toffset=`head -n 9 \"$1\" | wc -c`\nexit\n",
		md5.Sum([]byte(payload)), label, len(payload), tripwire) + payload
}

// OldestRunfile returns an installer with the header fields of makeself 1.x.
func (f Files) OldestRunfile(label string) string {
	return fmt.Sprintf("#! /bin/sh\nskip=6\n# Makeself 1.6.0-nv\nlabel=\"%s\"\n%s", label, tripwire) + f.Under(".").TarGz()
}

// Deb returns a Debian package.
func (f Files) Deb() string {
	out := "!<arch>\n"
	for _, member := range [][2]string{{"debian-binary", "2.0\n"}, {"control.tar.gz", "odd"}, {"data.tar.gz", f.Under(".").TarGz()}} {
		out += fmt.Sprintf("%-16s%-12d%-6d%-6d%-8d%-10d`\n%s%s", member[0], 0, 0, 0, 100644, len(member[1]), member[1], "\n"[:len(member[1])%2])
	}
	return out
}

// Zip returns a zip archive.
func (f Files) Zip() string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		member, err := w.Create(name)
		must(err)
		_, err = member.Write([]byte(f[name]))
		must(err)
	}
	must(w.Close())
	return out.String()
}
