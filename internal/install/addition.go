package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"cuenv/internal/fault"
	"cuenv/internal/receipt"
	"cuenv/internal/scratch"
	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// extend makes the job one of adding to an installed tree.
func (j *job) extend(base versions.Installation) (err error) {
	j.base = &base
	if j.receipt, err = receipt.Read(base); err != nil {
		return err
	}
	j.have, err = receipt.Packages(base)
	return err
}

func (in Installer) planAddition(ctx context.Context, order Order, g gap) (*job, error) {
	j := &job{gap: g}
	if err := j.extend(*g.base); err != nil {
		return nil, err
	}
	options := j.follow(order)
	if lacking := without(options.Components, j.receipt.Components); j.receipt.Whole && len(lacking) > 0 {
		return nil, source.NoComponent("the installer", lacking[0], j.receipt.Version)
	}
	s, err := in.sourceOf(j)
	if err != nil {
		return nil, err
	}
	return j, j.ask(ctx, s, options)
}

// sourceOf returns the source that an installed tree came from.
func (in Installer) sourceOf(j *job) (source.Source, error) {
	if s, ok := in.sourceNamed(j.Tool, j.receipt.Source); ok {
		return s, nil
	}
	return nil, fault.WithHint(fmt.Errorf("%s came from %s, which is not among the sources now", j, j.receipt.Source),
		"unset CUENV_SOURCE, or uninstall it and install it again")
}

// enlarges makes the job one of adding to base, if it brings more components from the same source.
func (j *job) enlarges(base versions.Installation) bool {
	brought, grown := j.receipt, *j
	if grown.extend(base) != nil || grown.receipt.Source != brought.Source ||
		len(grown.receipt.Lacks(versions.Options{Profile: brought.Profile, Components: brought.Components})) == 0 {
		return false
	}
	if brought.Profile.Includes(grown.receipt.Profile) {
		grown.receipt.Profile = brought.Profile
	}
	grown.receipt.Components = union(grown.receipt.Components, brought.Components)
	*j = grown
	return true
}

// takeAddition joins a tree to one of its series that is staged or installed.
func (in Installer) takeAddition(ctx context.Context, t *transaction, j *job) error {
	spec := versions.Spec{Tool: j.Tool, Version: tools.Named(j.Tool).Series(j.receipt.Version)}
	base, found, err := in.Machine.Find(spec, func(i versions.Installation) bool { return i.Kind == versions.Installed && !i.Shared })
	if err != nil {
		return err
	}
	if !found {
		return fault.WithHint(fmt.Errorf("this only adds to %s %s, which is not installed", spec.Tool, spec.Version), "name the toolkit's installer in the same command")
	}
	if err := j.extend(base); err != nil {
		return err
	}
	earlier := t.jobFor(base)
	if earlier == nil {
		in.Machine.Pending = append(in.Machine.Pending, base)
	}
	if err := in.build(ctx, Order{}, j, filepath.Join(t.stage, "addition-"+strconv.Itoa(len(t.jobs)))); err != nil {
		return err
	}
	if earlier == nil {
		t.jobs = append(t.jobs, j)
		return nil
	}
	// The joined tree takes the earlier one's place, and is published as that would have been.
	if err := scratch.Remove(earlier.staged); err != nil {
		return err
	}
	in.Machine.Pending[slices.Index(in.Machine.Pending, j.at(j.staged))] = j.at(earlier.staged)
	return os.Rename(j.staged, earlier.staged)
}
