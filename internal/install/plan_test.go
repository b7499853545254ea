package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"cuenv/internal/source"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/madeup"
	"cuenv/internal/ui"
	"cuenv/internal/workspace"
	"cuenv/internal/world"
	"cuenv/versions"
)

// shelf is a source that only plans.
type shelf struct {
	name     string
	releases map[string][]versions.Version
	broken   error
}

func (s shelf) Name() string { return s.name }

func (s shelf) Releases(_ context.Context, q source.Query) ([]versions.Version, error) {
	return s.releases[q.Tool], s.broken
}

func (s shelf) Plan(_ context.Context, r source.Request) (source.Plan, error) {
	return source.Plan{Components: slices.Concat(r.Required, r.Optional)}, nil
}

func TestWhatAnOrderPlans(t *testing.T) {
	first := shelf{name: "first", releases: map[string][]versions.Version{"cuda": {"12.4.0", "12.4.1"},
		"gcc": {"11.4.0", "13.4.0", "15.2.0"}}}
	second := shelf{name: "nvidia", releases: map[string][]versions.Version{"cuda": {"12.4.9", "12.6.0", "13.0.2"}, "cudnn": {"9.1"}}}
	for name, c := range map[string]struct {
		specs, with, stored, systemGCC string
		firstIsDown                    bool
		want                           string
	}{
		"the first source's newest match": {specs: "12.4", want: "cuda 12.4.1 from first []"},
		"the next source if it must":      {specs: "13", want: "cuda 13.0.2 from nvidia []"},
		"or if the first is down":         {specs: "12.4", firstIsDown: true, want: "cuda 12.4.9 from nvidia []"},
		"nothing for what is there":       {specs: "12", stored: "cuda/12.6.0"},
		"only what a tree lacks": {specs: "12", with: "curand", stored: "cuda/12.6.0",
			want: "more of cuda 12.6.0 from nvidia [curand]"},
		"a compiler that nvcc accepts": {specs: "12.6", systemGCC: "15.1.0", want: "cuda 12.6.0 from nvidia []; gcc 13.4.0 from first []"},
		"a pin in place of that": {specs: "12.6 gcc@11", systemGCC: "15.1.0",
			want: "cuda 12.6.0 from nvidia []; gcc 11.4.0 from first []"},
		"what a library loads":      {specs: "13 cudnn@9", want: "cuda 13.0.2 from nvidia [cublas nvrtc]; cudnn 9.1 from nvidia []"},
		"a version that nobody has": {specs: "12.5", want: "no source has cuda 12.5"},
		"a pin that nvcc rejects":   {specs: "12.4 gcc@15", want: "cuda 12.4.1 accepts gcc up to 13, not the pinned 15.2.0"},
	} {
		t.Run(name, func(t *testing.T) {
			m, first := madeup.New(t), first
			m.GCC("", cmp.Or(c.systemGCC, "12.2.0"))
			if c.stored != "" {
				m.Stored(c.stored)
			}
			if c.firstIsDown {
				first.broken = errors.New("down")
			}
			ws, err := workspace.Open(world.New(m.Env), m.Home)
			testkit.Must(t, err)
			in := Installer{Inventory: ws.Inventory, UI: ui.New(nil, io.Discard, m.Env.Get)}
			in.Sources = func(string) []source.Source { return []source.Source{first, second} }
			selection := versions.Selection{}.With(madeup.Specs(t, c.specs)...)
			selection.Profile, selection.Components = versions.ProfileMinimal, strings.Fields(c.with)

			jobs, err := in.plan(t.Context(), Order{Selection: selection})
			var got []string
			for _, j := range jobs {
				more := map[bool]string{true: "more of "}[j.base != nil]
				got = append(got, fmt.Sprintf("%s%s from %s %v", more, j, j.receipt.Source, j.Components))
			}
			if err != nil {
				got = []string{err.Error()}
			}
			testkit.Equal(t, strings.Join(got, "; "), c.want)
		})
	}
}

func TestAJoinedProfileHoldsBoth(t *testing.T) {
	profiles := []versions.Profile{versions.ProfileRuntime, versions.ProfileMinimal, versions.ProfileDefault, versions.ProfileFull}
	for _, has := range profiles {
		for _, wanted := range profiles {
			if joined := joinProfiles(has, wanted); !has.Includes(wanted) && (!joined.Includes(has) || !joined.Includes(wanted)) {
				t.Errorf("%s and %s gave %s", has, wanted, joined)
			}
		}
	}
}
