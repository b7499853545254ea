package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/receipt"
	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// job is one tree to build.
type job struct {
	gap
	source.Plan
	receipt receipt.Receipt
	have    []receipt.Package
	// leftOut are the components of its profile that the source lacks.
	leftOut  []string
	required []string
	staged   string
}

func (j *job) String() string { return j.receipt.Tool + " " + string(j.receipt.Version) }

func (j *job) at(path string) versions.Installation {
	return versions.Installation{Tool: j.receipt.Tool, Version: j.receipt.Version, Kind: versions.Installed, Path: path}
}

// plan turns gaps into jobs. Each job counts as pending at once, so that what it needs is planned with it.
func (in Installer) plan(ctx context.Context, order Order) ([]*job, error) {
	var jobs []*job
	for {
		gaps, err := in.gaps(order)
		if err != nil || len(gaps) == 0 {
			return jobs, err
		}
		j, err := in.planGap(ctx, gaps[0], order.Selection.Options)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
		planned := j.at("")
		if j.base != nil {
			planned = *j.base
		}
		in.Machine.Pending = append(in.Machine.Pending, planned)
	}
}

func (in Installer) planGap(ctx context.Context, g gap, options versions.Options) (*job, error) {
	if g.base != nil {
		return in.planAddition(ctx, g, options)
	}
	options.Profile = cmp.Or(options.Profile, versions.ProfileDefault)
	wanted := versions.Spec{Tool: g.Tool, Version: g.Example}
	if g.exact != nil {
		wanted = *g.exact
	}
	// A source that lacks the version, or cannot be reached, gives way to the next.
	var setbacks []error
	failed := false
	for _, s := range in.Sources(g.Tool) {
		j, err := in.planFrom(ctx, s, g, wanted, options)
		switch {
		case err == nil:
			for _, setback := range setbacks {
				in.UI.Say("%s; using %s", strings.TrimSuffix(strings.SplitN(setback.Error(), "\n", 2)[0], ":"), s.Name())
			}
			return j, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, source.ErrNotCarried):
		case errors.Is(err, errNoSuchRelease):
			setbacks = append(setbacks, fmt.Errorf("%s has no %s %s", s.Name(), wanted.Tool, wanted.Version))
		default:
			setbacks, failed = append(setbacks, err), true
		}
	}
	if failed {
		return nil, errors.Join(setbacks...)
	}
	offers, _ := in.Offers(ctx, g.Tool) // These serve only to suggest others.
	return nil, unavailable(g, offers)
}

var errNoSuchRelease = errors.New("no such release")

func (in Installer) planFrom(ctx context.Context, s source.Source, g gap, wanted versions.Spec, options versions.Options) (*job, error) {
	releases, err := listReleases(ctx, s, wanted)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(releases, g.Accepts)
	if at < 0 {
		return nil, errNoSuchRelease
	}
	j := &job{gap: g, receipt: receipt.Receipt{Tool: g.Tool, Version: releases[at], Source: s.Name(), Platform: in.Machine.Host.Platform()}}
	return j, j.ask(ctx, s, options)
}

// extend makes the job one of adding to an installed tree.
func (j *job) extend(base versions.Installation) (err error) {
	j.base = &base
	if j.receipt, err = receipt.Read(base); err != nil {
		return err
	}
	j.have, err = receipt.Packages(base)
	return err
}

func (in Installer) planAddition(ctx context.Context, g gap, options versions.Options) (*job, error) {
	j := &job{gap: g}
	if err := j.extend(*g.base); err != nil {
		return nil, err
	}
	if lacking := without(options.Components, j.receipt.Components); j.receipt.Whole && len(lacking) > 0 {
		return nil, source.NoComponent("the installer", lacking[0], j.receipt.Version)
	}
	for _, s := range in.Sources(g.Tool) {
		if s.Name() == j.receipt.Source {
			return j, j.ask(ctx, s, options)
		}
	}
	return nil, fault.WithHint(fmt.Errorf("%s came from %s, which is not among the sources now", j, j.receipt.Source),
		"unset CUENV_SOURCE, or uninstall it and install it again")
}

// ask has a source plan the job, and brings the receipt up to what the tree will hold.
func (j *job) ask(ctx context.Context, s source.Source, options versions.Options) (err error) {
	request := source.Request{Tool: j.Tool, Version: j.receipt.Version, Have: j.have}
	if components := tools.Named(j.Tool).Components; components != nil {
		if !j.receipt.Profile.Includes(options.Profile) {
			j.receipt.Profile = options.Profile
			request.Optional = without(components(options.Profile), j.receipt.Components, options.Components)
		}
		request.Required = without(options.Components, j.receipt.Components)
	}
	if j.Plan, err = s.Plan(ctx, request); err != nil {
		return fmt.Errorf("cannot install %s from %s: %w", j, s.Name(), err)
	}
	if j.required = request.Required; !j.Whole {
		j.leftOut = without(request.Optional, j.Components)
	}
	j.receipt.Components = slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.receipt.Components, j.Components))))
	return nil
}

func without(names []string, others ...[]string) []string {
	excluded := slices.Concat(others...)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(excluded, name) })
}

// announce says what is coming, how big it is and under which terms, before any of it is fetched.
func (in Installer) announce(jobs []*job) {
	var parts []string
	for _, j := range jobs {
		what, details := j.String(), ui.Size(j.Size)
		if j.Size == 0 && j.Fetch != nil {
			details = "size unknown"
		}
		if j.base != nil {
			what = cmp.Or(strings.Join(j.Components, ", "), "nothing new") + " for " + what
		}
		if j.Reason != "" {
			details += "; " + j.Reason
		}
		parts = append(parts, what+" ("+details+")")
	}
	in.UI.Say("installing %s ...", strings.Join(parts, " and "))
	for _, j := range jobs {
		in.UI.Say("  %s comes from %s under %s", j.Tool, j.receipt.Source, j.Licence)
		if len(j.leftOut) > 0 {
			in.UI.Say("  %s has no %s for %s", j.receipt.Source, strings.Join(j.leftOut, ", "), j)
		}
	}
}
