// Package conda installs tools from conda-forge by running micromamba with
// package names, so that the user's own mirrors, proxy and cache apply.
package conda

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/config"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/internal/receipt"
	"cuenv/internal/source"
	"cuenv/internal/ui"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Name is this source's name, and the channel's.
const Name = "conda-forge"

// recipe says how one tool is made from the channel's packages.
type recipe struct {
	// packages are those whose records releases and specs read.
	packages []string
	releases func(c catalogue) []versions.Version
	// specs returns what to ask micromamba for, and which components that covers.
	specs   func(c catalogue, r source.Request) (specs, components []string, err error)
	licence string
	// shape turns a fresh conda prefix into the tool's usual layout.
	shape func(dir string, linked []record) error
}

func (s *Source) recipe(tool string) (recipe, bool) {
	subdir, supported := subdirs[s.host.Arch]
	switch {
	case !supported:
	case tool == "cuda":
		return cudaRecipe(), true
	case tool == "gcc":
		return gccRecipe(subdir, s.host), true
	}
	return recipe{}, false
}

var subdirs = map[string]string{"amd64": "linux-64", "arm64": "linux-aarch64", "ppc64le": "linux-ppc64le"}

// Source is conda-forge.
type Source struct {
	mamba      micromamba
	host       host.Host
	catalogues map[string]catalogue
}

// New returns the source. Nothing runs until it is asked something.
func New(c config.Config, h host.Host, env shellinit.Environ, u *ui.UI) *Source {
	return &Source{
		mamba:      micromamba{config: c, env: env, ui: u, subdir: subdirs[h.Arch]},
		host:       h,
		catalogues: map[string]catalogue{},
	}
}

// Name implements source.Source.
func (s *Source) Name() string { return Name }

// Releases implements source.Source.
func (s *Source) Releases(ctx context.Context, tool string) ([]versions.Version, error) {
	r, carried := s.recipe(tool)
	if !carried {
		return nil, nil
	}
	c, err := s.catalogue(ctx, tool, r)
	return r.releases(c), err
}

func (s *Source) catalogue(ctx context.Context, tool string, r recipe) (catalogue, error) {
	if c, ok := s.catalogues[tool]; ok {
		return c, nil
	}
	answer, err := s.mamba.run(ctx, "search", r.packages...)
	if err != nil {
		return nil, err
	}
	s.catalogues[tool] = answer.Result.Packages
	return answer.Result.Packages, nil
}

// Plan implements source.Source.
func (s *Source) Plan(ctx context.Context, request source.Request) (source.Plan, error) {
	r, _ := s.recipe(request.Tool)
	c, err := s.catalogue(ctx, request.Tool, r)
	if err != nil {
		return source.Plan{}, err
	}
	specs, components, err := r.specs(c, request)
	if err != nil {
		return source.Plan{}, err
	}
	solved, err := s.mamba.solve(ctx, specs)
	if err != nil {
		return source.Plan{}, err
	}
	fresh := slices.DeleteFunc(solved, func(p record) bool { return request.Has(p.Name) })
	plan := source.Plan{Components: components, Licence: r.licence}
	for _, p := range fresh {
		plan.Packages = append(plan.Packages, receipt.Package{
			Name: p.Name, Version: p.Version, Build: p.Build, SHA256: p.SHA256, Size: p.Size, License: p.License,
		})
	}
	plan.Fetch = func(ctx context.Context, dir, final string) error {
		bar := s.mamba.ui.Bar(request.Tool+" "+string(request.Version), plan.Size())
		defer bar.Close()
		linked, err := s.mamba.create(ctx, dir, final, fresh, bar)
		if err != nil {
			return err
		}
		if err := verify(fresh, linked); err != nil {
			return err
		}
		return r.shape(dir, linked)
	}
	return plan, nil
}

// verify checks that micromamba, which checks each download against the index, installed what was planned.
func verify(planned, linked []record) error {
	for _, p := range planned {
		if !slices.ContainsFunc(linked, func(l record) bool { return l.Name == p.Name && strings.EqualFold(l.SHA256, p.SHA256) }) {
			return fault.WithHint(fmt.Errorf("micromamba did not install %s with SHA-256 %s", p.Filename, p.SHA256),
				"run `micromamba clean --all`, then try again")
		}
	}
	return nil
}
