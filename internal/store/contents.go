// Package store keeps installed trees: what each should hold, who may change it, and who is using it.
package store

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
)

// recordsDir holds cuenv's own files inside a tree.
const recordsDir = ".cuenv"

const (
	contentsFile   = recordsDir + "/contents"
	contentsFormat = 1
	contentsHeader = "cuenv contents %d\n"
)

// Entry is what a file or a symbolic link of a tree should be.
type Entry struct {
	// Link is the target of a symbolic link, which has none of the other fields.
	Link       string
	SHA256     string
	Size       int64
	Executable bool
}

// Contents lists a tree's files by their paths inside it, written with slashes.
type Contents map[string]Entry

// ReadContents returns what was recorded for the tree at dir. Older trees have no such record.
func ReadContents(dir string) (Contents, error) {
	path := filepath.Join(dir, contentsFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseContents(path, string(data))
}

// parseContents reads a header, a line for each file, and a checksum of those lines.
// Names are quoted as Go strings, because they need not be UTF-8.
func parseContents(path, text string) (Contents, error) {
	var format int
	if _, err := fmt.Sscanf(text, contentsHeader, &format); err == nil && format > contentsFormat {
		return nil, fault.NewerFormat(path, format, contentsFormat)
	}
	damaged := fmt.Errorf("%s is %w", path, fsutil.ErrDamaged)
	body := text[:max(0, len(text)-len(trailer("")))]
	if format < 1 || body+trailer(body) != text {
		return nil, damaged
	}
	contents := Contents{}
	_, lines, _ := strings.Cut(body, "\n")
	for line := range strings.Lines(lines) {
		name, e, ok := parseEntry(strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		if !ok || !filepath.IsLocal(name) {
			return nil, damaged
		}
		contents[name] = e
	}
	return contents, nil
}

func parseEntry(fields []string) (name string, e Entry, ok bool) {
	name, err := strconv.Unquote(fields[len(fields)-1])
	switch {
	case err != nil:
		return "", e, false
	case fields[0] == "link" && len(fields) == 3:
		e.Link, err = strconv.Unquote(fields[1])
	case (fields[0] == "file" || fields[0] == "program") && len(fields) == 4:
		e.SHA256, e.Executable = fields[1], fields[0] == "program"
		e.Size, err = strconv.ParseInt(fields[2], 10, 64)
	default:
		return "", e, false
	}
	return name, e, err == nil
}

func trailer(body string) string { return fmt.Sprintf("end %x\n", sha256.Sum256([]byte(body))) }

func (c Contents) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, contentsHeader, contentsFormat)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		switch e := c[name]; {
		case e.Link != "":
			fmt.Fprintf(&b, "link\t%q\t%q\n", e.Link, name)
		case e.Executable:
			fmt.Fprintf(&b, "program\t%s\t%d\t%q\n", e.SHA256, e.Size, name)
		default:
			fmt.Fprintf(&b, "file\t%s\t%d\t%q\n", e.SHA256, e.Size, name)
		}
	}
	return b.String() + trailer(b.String())
}

// Write records the contents in the tree at dir.
func (c Contents) Write(dir string) error {
	return fsutil.Replace(filepath.Join(dir, contentsFile), []byte(c.String()), 0o666)
}
