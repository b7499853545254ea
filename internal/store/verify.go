package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// Flaw is what is wrong with one file.
type Flaw string

// The flaws.
const (
	Missing    Flaw = "missing"
	Changed    Flaw = "changed"
	Unreadable Flaw = "unreadable"
)

// Damage is a file that is not as it was installed. Its path is relative to the tree.
type Damage struct {
	Path string `json:"path"`
	Flaw Flaw   `json:"flaw"`
}

func (d Damage) String() string { return d.Path + " is " + string(d.Flaw) }

// Report is what checking a tree found.
type Report struct {
	// Hashed says that the tree has recorded checksums. Without them only some losses show.
	Hashed bool     `json:"hashed"`
	Files  int      `json:"files"`
	Damage []Damage `json:"damage,omitempty"`
	// Added lists the files that someone else has put there. They are no damage.
	Added []string `json:"added,omitempty"`
	// LostBytes is how much smaller a tree without checksums is than it was.
	LostBytes int64 `json:"lost_bytes,omitempty"`
}

// Sound reports whether nothing wrong was found.
func (r Report) Sound() bool { return len(r.Damage) == 0 && r.LostBytes == 0 }

// Summary says in one line what is wrong with a tree that is not sound.
func (r Report) Summary() string {
	switch len(r.Damage) {
	case 0:
		return fmt.Sprintf("its files are %d bytes smaller than they were", r.LostBytes)
	case 1:
		return r.Damage[0].String()
	}
	return fmt.Sprintf("%s (%d files are damaged in all)", r.Damage[0], len(r.Damage))
}

// Depth says how closely a tree is checked.
type Depth bool

// BySize reads no file, and so misses an edit that keeps the size.
const (
	BySize     Depth = false
	ByChecksum Depth = true
)

// Verify compares an installed tree with what was recorded for it.
// Vital names the programs that the tree must have even if nothing was recorded.
func Verify(ctx context.Context, i versions.Installation, vital []string, depth Depth) (Report, error) {
	listing, err := List(i.Path)
	if err != nil {
		return Report{}, err
	}
	report := Report{Files: len(listing)}
	r, receiptErr := ReadReceipt(fsutil.Direct, i)
	_, packagesErr := ReadPackages(i)
	contents, contentsErr := ReadContents(i.Path)
	if fsutil.Absent(contentsErr) && !r.Hashed {
		contentsErr = nil
	}
	for name, err := range map[string]error{receiptFile: receiptErr, packagesFile: packagesErr, contentsFile: contentsErr} {
		switch {
		case fsutil.Absent(err):
			report.add(name, Missing)
		case errors.Is(err, fsutil.ErrDamaged):
			report.add(name, Changed)
		case err != nil:
			return report, err
		}
	}
	if contents != nil {
		report.compare(ctx, i.Path, contents, listing, depth)
	} else {
		for _, name := range Lost(fsutil.Direct, i.Path, vital) {
			report.add(name, Missing)
		}
		report.LostBytes = max(0, r.Size-fsutil.Size(i.Path))
	}
	slices.SortFunc(report.Damage, func(a, b Damage) int { return cmp.Compare(a.Path, b.Path) })
	slices.Sort(report.Added)
	return report, ctx.Err()
}

func (r *Report) add(name string, flaw Flaw) { r.Damage = append(r.Damage, Damage{name, flaw}) }

func (r *Report) compare(ctx context.Context, dir string, recorded Contents, listing Listing, depth Depth) {
	r.Hashed, r.Files = true, len(recorded)
	for name := range listing {
		if _, known := recorded[name]; !known {
			r.Added = append(r.Added, name)
		}
	}
	alike := Contents{}
	for name, want := range recorded {
		want.SHA256 = ""
		switch info := listing[name]; {
		case info == nil:
			r.add(name, Missing)
		case info.Mode().Type()&^fs.ModeSymlink != 0 || describe(dir, name, info) != want:
			r.add(name, Changed)
		case depth == ByChecksum:
			alike[name] = want
		}
	}
	_ = alike.hash(ctx, dir) // Each failure shows below, as a file with no checksum.
	for name, found := range alike {
		if found.SHA256 == "" && found.Link == "" {
			r.add(name, Unreadable)
		} else if found != recorded[name] {
			r.add(name, Changed)
		}
	}
}

// Lost returns those of the named files that the tree at dir no longer has, or has only as empty files.
func Lost(files fsutil.View, dir string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		size, there := files.SizeOf(filepath.Join(dir, name))
		return there && size > 0
	})
}

// Restore puts the files of the sealed tree at from in place of the damaged ones, and returns the damage
// that remains. Unless from is trusted to be the whole of the same tree, only a file with the recorded checksum will do.
func (d Draft) Restore(from string, damage []Damage, trusted bool) (remaining []Damage, err error) {
	recorded, err := ReadContents(d.base)
	if err != nil {
		return nil, err
	}
	offered, err := ReadContents(from)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(d.Dir) // A directory may have become a link to somewhere else.
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, each := range damage {
		if e, has := offered[each.Path]; !has || !trusted && e != recorded[each.Path] {
			remaining = append(remaining, each)
		} else if err := clearWay(root, each.Path); err != nil {
			return nil, err
		} else if err := fsutil.LinkOrCopy(filepath.Join(from, each.Path), filepath.Join(d.Dir, each.Path)); err != nil {
			return nil, err
		}
	}
	return remaining, nil
}

// clearWay leaves nothing at name, and real directories above it.
func clearWay(root *os.Root, name string) error {
	parts := strings.Split(name, "/")
	for n := range parts {
		above := path.Join(parts[:n+1]...)
		if info, err := root.Lstat(above); err == nil && (above == name || !info.IsDir()) {
			if err := root.Remove(above); err != nil {
				return err
			}
		}
	}
	return root.MkdirAll(path.Dir(name), 0o777)
}

// IsDamage reports whether err comes of a record of cuenv's that is lost or damaged.
func IsDamage(err error) bool { return fsutil.Absent(err) || errors.Is(err, fsutil.ErrDamaged) }
