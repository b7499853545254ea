// Package redist installs toolkits from NVIDIA's redistributable archives.
package redist

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"

	"cuenv/internal/archive"
	"cuenv/internal/download"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/internal/receipt"
	"cuenv/internal/source"
	"cuenv/versions"
)

// Name is this source's name.
const Name = "nvidia"

// firstRelease is the oldest whose archives are known to make a whole toolkit.
const firstRelease versions.Version = "11.4.2"

// Source is NVIDIA's server, or a mirror of it.
type Source struct {
	Mirror string
	Client *download.Client
	Host   host.Host

	// labels keep each release's name as NVIDIA spells it, leading zeros and all.
	labels map[versions.Version]string
}

// Name implements source.Source.
func (s *Source) Name() string { return Name }

func (s *Source) url(name string) string { return s.Mirror + "/compute/cuda/redist/" + name }

// Releases implements source.Source. The index is a web page, of which only the file names are relied on.
func (s *Source) Releases(ctx context.Context, spec versions.Spec) ([]versions.Version, error) {
	if spec.Tool != "cuda" || source.Before(spec.Version, firstRelease) {
		return nil, source.ErrNotCarried
	}
	if s.labels == nil {
		index, err := s.Client.Document(ctx, s.url(""))
		if err != nil {
			return nil, err
		}
		s.labels = map[versions.Version]string{}
		for _, match := range regexp.MustCompile(`redistrib_(\d+(?:\.\d+){1,3})\.json`).FindAllSubmatch(index, -1) {
			if v, err := versions.ParseVersion(string(match[1])); err == nil && !source.Before(v, firstRelease) {
				s.labels[v] = string(match[1])
			}
		}
	}
	if len(s.labels) == 0 {
		return nil, fault.WithHint(fmt.Errorf("%s names no release", s.url("")), "a mirror has to list that directory; check it, and any proxy")
	}
	return slices.Collect(maps.Keys(s.labels)), nil
}

// Plan implements source.Source.
func (s *Source) Plan(ctx context.Context, r source.Request) (source.Plan, error) {
	if _, err := s.Releases(ctx, versions.Spec{Tool: r.Tool, Version: r.Version}); err != nil {
		return source.Plan{}, err
	}
	name := "redistrib_" + cmp.Or(s.labels[r.Version], string(r.Version)) + ".json"
	data, err := s.Client.Document(ctx, s.url(name))
	if err != nil {
		return source.Plan{}, err
	}
	m, err := parseManifest(data)
	if err != nil {
		return source.Plan{}, fault.WithHint(fmt.Errorf("%s is not a manifest: %w", name, err), "check the mirror and any proxy")
	}
	names, components, err := m.choose(r, s.Host.NVIDIAPlatform())
	plan := source.Plan{Components: components, Licence: source.NVIDIALicence}
	if err != nil || len(names) == 0 {
		return plan, err
	}
	var wanted []wantedPackage
	for _, name := range names {
		f, _ := m.file(name, s.Host.NVIDIAPlatform(), r.Version)
		size, _ := f.Size.Int64()
		plan.Size += size
		wanted = append(wanted, wantedPackage{
			receipt.Package{Name: name, Version: m[name].version, License: m[name].licence},
			download.File{Name: path.Base(f.Path), URL: s.url(f.Path), Checksum: f.checksum(), Size: size},
		})
	}
	// The largest first, so that the last to finish is short.
	slices.SortStableFunc(wanted, func(a, b wantedPackage) int { return cmp.Compare(b.file.Size, a.file.Size) })
	plan.Fetch = func(ctx context.Context, dir, final string) ([]receipt.Package, error) {
		packages, err := s.fetch(ctx, "cuda "+string(r.Version), wanted, dir)
		if err != nil {
			return nil, err
		}
		return packages, arrange(dir, final, s.Host)
	}
	return plan, nil
}

type wantedPackage struct {
	record receipt.Package
	file   download.File
}

func (s *Source) fetch(ctx context.Context, label string, wanted []wantedPackage, dir string) (packages []receipt.Package, err error) {
	var list []download.File
	for _, w := range wanted {
		list = append(list, w.file)
	}
	err = archive.Unpack(dir, func(t *archive.Target) error {
		fetched, err := s.Client.Fetch(ctx, label, list, func(i int, r io.Reader) error {
			place := placeOf(wanted[i].record.Name)
			return archive.Walk(r, func(e archive.Entry) error { return t.Put(e, place) })
		})
		for i, w := range wanted {
			w.record.SHA256, w.record.Size = fetched[i].SHA256, fetched[i].Size
			packages = append(packages, w.record)
		}
		return err
	})
	return packages, err
}
