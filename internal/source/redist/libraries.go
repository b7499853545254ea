package redist

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"cuenv/internal/fsutil"
	"cuenv/internal/source"
	"cuenv/internal/source/archive"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/versions"
)

const parallelManifests = 6

// libraryBuilds returns the archives that may match a query, by the library's own four-part version.
// Only a release's manifest says which CUDA it was built for.
func (s *Source) libraryBuilds(ctx context.Context, q source.Query) (map[versions.Version]wantedPackage, error) {
	product := tools.Named(q.Tool).NVIDIA
	labels, err := s.labelsOf(ctx, product)
	if err != nil {
		return nil, err
	}
	// Three-part labels go last, and so win: a four-part one holds a single build and does not say for which CUDA.
	releases := slices.SortedFunc(maps.Keys(labels), func(a, b versions.Version) int { return b.Compare(a) })
	releases = slices.DeleteFunc(releases, func(v versions.Version) bool {
		return !v.Matches(q.Version) && !q.Version.Lowest().Matches(v.Truncate(3))
	})
	manifests := make([]manifest, len(releases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelManifests)
	for n, release := range releases {
		group.Go(func() (err error) {
			manifests[n], err = s.manifest(ctx, product, labels[release])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	builds := map[versions.Version]wantedPackage{}
	for _, m := range manifests {
		version, err := versions.ParseVersion(m[product].version)
		if f, ok := m.build(product, s.Host.NVIDIAPlatform(), q.ForCUDA); ok && err == nil {
			builds[version] = s.wanted(product, m, product, f)
		}
	}
	return builds, nil
}

func (s *Source) planLibrary(ctx context.Context, r source.Request) (source.Plan, error) {
	builds, err := s.libraryBuilds(ctx, source.Query{Spec: versions.Spec{Tool: r.Tool, Version: r.Version}, ForCUDA: r.ForCUDA})
	w, ok := builds[r.Version]
	if err != nil {
		return source.Plan{}, err
	} else if !ok {
		return source.Plan{}, fmt.Errorf("it has no such build for cuda %s", r.ForCUDA)
	}
	return source.Plan{Size: w.file.Size, Packages: []store.Package{w.record}, Licence: tools.Named(r.Tool).Licence,
		Fetch: func(ctx context.Context, dir, _ string) ([]store.Package, error) {
			packages, err := s.fetch(ctx, r.Tool+" "+string(r.Version), []wantedPackage{w}, dir,
				func(string) archive.Place { return archive.BelowTop })
			if err != nil || s.Host.IsWindows() {
				return packages, err
			}
			return packages, fsutil.LinkIfAbsent("lib", filepath.Join(dir, "lib64"))
		}}, nil
}
