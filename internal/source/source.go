// Package source is the interface between installing and the places that tools come from.
package source

import (
	"context"
	"slices"

	"cuenv/internal/receipt"
	"cuenv/versions"
)

// Source is a place that tools come from.
type Source interface {
	// Name is what receipts and CUENV_SOURCE call it.
	Name() string
	// Releases lists the versions of a tool that it has for this machine; none if it does not carry the tool.
	Releases(ctx context.Context, tool string) ([]versions.Version, error)
	// Plan works out what to fetch, and fetches none of it.
	Plan(ctx context.Context, r Request) (Plan, error)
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

// Plan is a request that a source can meet.
type Plan struct {
	// Packages are what will be fetched, beyond those in Have.
	Packages []receipt.Package
	// Components are those of the request that the tree will hold.
	Components []string
	// Licence names the terms that the tool comes under.
	Licence string
	// Fetch verifies and unpacks the packages into dir, which does not exist yet and
	// will be renamed to final. They come out in the tool's usual layout.
	Fetch func(ctx context.Context, dir, final string) error
}

// Size returns the number of bytes in the plan's packages.
func (p Plan) Size() (size int64) {
	for _, pkg := range p.Packages {
		size += pkg.Size
	}
	return size
}

// Has reports whether a package of that name is installed already.
func (r Request) Has(name string) bool {
	return slices.ContainsFunc(r.Have, func(p receipt.Package) bool { return p.Name == name })
}
