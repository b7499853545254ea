// Package github installs the samples of CUDA 11.6 and later, which NVIDIA publishes only as tags of a repository.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cuenv/internal/source"
	"cuenv/internal/source/download"
	"cuenv/versions"
)

// Name is this source's name.
const Name = "github"

const firstRelease versions.Version = "11.6"

// Source is the tags of NVIDIA/cuda-samples, or a mirror of them.
type Source struct {
	Mirror string
	Client *download.Client
}

// Name implements source.Source.
func (s Source) Name() string { return Name }

// Releases implements source.Source. There is no list to read, so it offers whichever series is asked for.
func (s Source) Releases(_ context.Context, spec source.Query) ([]versions.Version, error) {
	series := spec.Version.Truncate(2)
	if !source.Lists(s.Name(), spec.Tool) || spec.Version.IsRange() || series == series.Truncate(1) || series.Below(firstRelease) {
		return nil, source.ErrNotCarried
	}
	return []versions.Version{series}, nil
}

// Plan implements source.Source. Not every release has a tag; then the one before it, of the same major version, serves.
func (s Source) Plan(ctx context.Context, r source.Request) (source.Plan, error) {
	var major, minor int
	if _, err := fmt.Sscanf(string(r.Version), "%d.%d", &major, &minor); err != nil {
		return source.Plan{}, err
	}
	var notFound error // for the tag that was asked for
	const furthest = 10
	for step := 0; step <= min(minor, furthest); step++ {
		tag := versions.Version(fmt.Sprintf("%d.%d", major, minor-step))
		f, err := s.Client.Measure(ctx, download.File{Name: "cuda-samples-" + string(tag) + ".tar.gz",
			URL: s.Mirror + "/v" + string(tag) + ".tar.gz"})
		if err == nil {
			return source.PlanTree(s.Client, f, tag, "the BSD 3-Clause licence, as tag v"+string(tag)), nil
		}
		if !errors.Is(err, download.ErrNotFound) && !s.Client.Offline {
			return source.Plan{}, err
		}
		notFound = cmp.Or(notFound, err)
	}
	return source.Plan{}, notFound
}
