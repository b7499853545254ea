// Package source is the interface between installing and the places that tools come from.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"cuenv/internal/archive"
	"cuenv/internal/download"
	"cuenv/internal/fault"
	"cuenv/internal/receipt"
	"cuenv/versions"
)

// NVIDIALicence names the terms of every toolkit.
const NVIDIALicence = "the NVIDIA CUDA Toolkit EULA, https://docs.nvidia.com/cuda/eula/"

// GCCLicence names the terms of every gcc.
const GCCLicence = "GPL-3.0 with the GCC runtime library exception"

// ErrNotCarried says that a source never has such versions, and did not have to look.
var ErrNotCarried = errors.New("not carried")

// Source is a place that tools come from.
type Source interface {
	// Name is what receipts call it.
	Name() string
	// Releases lists the versions of a tool that it has for this machine. The spec's
	// version only lets it answer ErrNotCarried without looking; others may be listed too.
	Releases(ctx context.Context, spec versions.Spec) ([]versions.Version, error)
	// Plan works out what to fetch, and fetches none of it.
	Plan(ctx context.Context, r Request) (Plan, error)
}

// Before reports whether every version that starts with prefix is older than first.
func Before(prefix, first versions.Version) bool {
	return prefix != versions.Latest && !first.Matches(prefix) && prefix.Compare(first) < 0
}

// Request asks for one release, or for additions to an installed one.
type Request struct {
	Tool    string
	Version versions.Version
	// Required components must be there. Optional ones are left out where the release has none.
	Required, Optional []string
	// Have lists the packages that are installed already.
	Have []receipt.Package
}

// Has reports whether a package of that name is installed already.
func (r Request) Has(name string) bool {
	return slices.ContainsFunc(r.Have, func(p receipt.Package) bool { return p.Name == name })
}

// Plan is a request that a source can meet.
type Plan struct {
	// Size is the number of bytes to fetch, or zero if that is unknown.
	Size int64
	// Components are those of the request that the tree will hold.
	Components []string
	// Whole says that the tree comes in one piece, whose components show once it is unpacked.
	Whole bool
	// Licence names the terms that the tool comes under.
	Licence string
	// Fetch verifies and unpacks into dir, which does not exist yet and will be renamed to final.
	// The files come out in the tool's usual layout. It is nil if there is nothing to fetch.
	Fetch func(ctx context.Context, dir, final string) ([]receipt.Package, error)
}

// Unpacked is a tree out of a file that the user named.
type Unpacked struct {
	Tool    string
	Version versions.Version
	// Adds says that it is an addition to a tree of that series, not one itself.
	Adds bool
	// Terms, if any, have to be accepted first.
	Terms string
	Plan
}

// Importer unpacks a file that the user named, using the new directory dir.
type Importer func(ctx context.Context, path, dir string) ([]Unpacked, error)

// FetchTree unpacks an archive with one top directory as dir, and returns it as a package.
func FetchTree(ctx context.Context, c *download.Client, f download.File, version versions.Version, dir string) (packages []receipt.Package, err error) {
	err = archive.Unpack(dir, func(t *archive.Target) error {
		fetched, err := c.Fetch(ctx, f.Name, []download.File{f}, func(_ int, r io.Reader) error {
			return archive.Walk(r, func(e archive.Entry) error { return t.Put(e, archive.BelowTop) })
		})
		packages = []receipt.Package{{Name: f.Name, Version: string(version), SHA256: fetched[0].SHA256, Size: fetched[0].Size}}
		return err
	})
	return packages, err
}

// NoComponent reports a required component that a release lacks.
func NoComponent(source, component string, version versions.Version) error {
	return fault.WithHint(fmt.Errorf("%s has no %s for cuda %s", source, component, version),
		"leave it out, or choose another version from `cuenv list --remote`")
}

// Listing is the answer of a source whose releases are a table.
func Listing(releases []versions.Version, spec versions.Spec) ([]versions.Version, error) {
	if !slices.ContainsFunc(releases, func(v versions.Version) bool { return v.Matches(spec.Version) }) {
		return nil, ErrNotCarried
	}
	return releases, nil
}
