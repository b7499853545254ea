package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// Offer is a version that a source has.
type Offer struct {
	Version versions.Version
	Source  source.Source
}

// Offers lists what can be installed, source by source and newest first within
// each. A source that cannot be reached gives way to the next, and is among the failures.
func (in Installer) Offers(ctx context.Context, tool string) (offers []Offer, failures []error) {
	for _, s := range in.Sources(tool) {
		releases, err := listReleases(ctx, s, versions.Spec{Tool: tool, Version: versions.Latest})
		if err != nil && !errors.Is(err, source.ErrNotCarried) {
			failures = append(failures, err)
		}
		for _, version := range releases {
			offers = append(offers, Offer{Version: version, Source: s})
		}
	}
	return offers, failures
}

// listReleases returns a source's releases, newest first.
func listReleases(ctx context.Context, s source.Source, spec versions.Spec) ([]versions.Version, error) {
	releases, err := s.Releases(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("cannot list what %s has: %w", s.Name(), err)
	}
	return slices.SortedFunc(slices.Values(releases), func(a, b versions.Version) int { return b.Compare(a) }), nil
}

// neighbours is how many versions are named on each side of one that does not exist.
const neighbours = 2

func unavailable(g gap, offers []Offer) error {
	if g.exact == nil {
		return fault.WithHint(fmt.Errorf("%s %s is needed (%s), and no source has it", g.Tool, g.Example, g.Reason),
			"adopt one with `cuenv link PATH`")
	}
	err := fmt.Errorf("no source has %s %s", g.Tool, g.exact.Version)
	if obtain := tools.Named(g.Tool).Obtain; obtain != "" {
		return fault.WithHint(err, "%s", obtain)
	}
	if len(offers) == 0 {
		return fault.WithHint(err, "they list no %s at all for this machine; `cuenv link PATH` adopts one from disk", g.Tool)
	}
	return fault.WithHint(err, "the nearest are %s; `cuenv list %s --remote` shows all",
		strings.Join(nearest(g.exact.Version, offers, tools.Named(g.Tool)), ", "), g.Tool)
}

// nearest names the versions around want: one for each series, but all of want's own.
func nearest(want versions.Version, offers []Offer, tool tools.Tool) []string {
	var all []versions.Version
	for _, o := range offers {
		all = append(all, o.Version)
	}
	slices.SortFunc(all, func(a, b versions.Version) int { return b.Compare(a) })
	all = slices.CompactFunc(all, func(a, b versions.Version) bool {
		return a == b || tool.Series(a) == tool.Series(b) && tool.Series(a) != tool.Series(want)
	})
	slices.Reverse(all)
	at, _ := slices.BinarySearchFunc(all, want, versions.Version.Compare)
	var names []string
	for _, v := range all[max(0, at-neighbours):min(len(all), at+neighbours)] {
		names = append(names, string(v))
	}
	return names
}
