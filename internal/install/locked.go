package install

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/lockfile"
	"cuenv/internal/resolve"
	"cuenv/internal/source"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// content returns how much of a tool is wanted. A lock's profile stands in where the project names none.
func (o Order) content(tool string) versions.Options {
	options := resolve.Content(o.Selection, tool)
	if toolkit := tools.For(tools.Toolkit).Name; tool == toolkit && o.Selection.LockedVersion(toolkit) != "" &&
		o.Lock[toolkit].Profile != versions.ProfileRuntime {
		options.Profile = cmp.Or(options.Profile, o.Lock[toolkit].Profile)
	}
	return options
}

// entryFor returns the lock's entry for a build, or nil.
func (o Order) entryFor(tool string, version, forCUDA versions.Version) *lockfile.Entry {
	if e, ok := o.Lock[tool]; ok && e.Version == version && e.ForCUDA == forCUDA && o.Selection.LockedVersion(tool) == version {
		return &e
	}
	return nil
}

// audit compares the trees that are here already with the lock.
func (in Installer) audit(order Order) error {
	for _, choice := range order.Selection.Choices {
		if _, locked := order.Lock[choice.Tool]; !locked || choice.Version == versions.System {
			continue
		}
		i, missing, err := in.examine(order, choice.Tool)
		entry := order.entryFor(i.Tool, i.Version, i.ForCUDA)
		if err != nil || missing != nil || entry == nil {
			continue // The install that follows reports or fixes these.
		}
		packages, err := store.ReadPackages(i)
		if err != nil {
			return err
		}
		if err := in.compareStored(order, *entry, i, packages); err != nil {
			return err
		}
	}
	return nil
}

// compareStored refuses a wrong checksum. Other builds of the same version are only warned
// of, unless the order is strict: other projects share the tree, so it is not replaced unasked.
func (in Installer) compareStored(order Order, entry lockfile.Entry, i versions.Installation, packages []store.Package) error {
	err := entry.Compare(packages)
	if !errors.Is(err, lockfile.ErrOtherPackages) {
		return err
	}
	spec := versions.Spec{Tool: i.Tool, Version: i.Version}
	hint := "run `cuenv uninstall " + spec.String() + " && cuenv install` to get those"
	if i.Shared {
		hint = "run `CUENV_SHARED_ROOTS=: cuenv install` to get a copy of your own"
	}
	err = fault.WithHint(fmt.Errorf("%s is installed, but %w", i, err), "%s", hint)
	if order.Strict {
		return err
	}
	in.UI.Warn(err)
	return nil
}

// checkListed looks, before any download, for what the job would install and the lock does not list.
func (in Installer) checkListed(order Order, j *job) error {
	if j.entry == nil && order.Strict {
		return fault.WithHint(fmt.Errorf("this machine needs %s (%s), which %s does not list", j, j.Reason, versions.LockFile),
			"run `cuenv install && cuenv lock` on such a machine, or pin it with `cuenv use %s`", versions.Spec{Tool: j.Tool, Version: j.Example})
	}
	if j.entry == nil || !j.exact && !order.Strict {
		return nil
	}
	for _, p := range j.Packages {
		switch {
		case j.entry.Lists(p):
		case order.Strict:
			return source.NotLocked(p.Name, j.Tool)
		default:
			in.UI.Warn(source.NotLocked(p.Name, j.Tool))
		}
	}
	return nil
}

// checkFetched holds what a job brought to its lock entry, if it has one.
func (in Installer) checkFetched(order Order, j *job, fetched []store.Package) error {
	switch {
	case j.entry == nil:
		return nil
	case !j.exact:
		return j.entry.CheckSums(fetched)
	case j.base != nil:
		return in.compareStored(order, *j.entry, *j.base, slices.Concat(j.have, fetched))
	}
	err := j.entry.Compare(fetched)
	if errors.Is(err, lockfile.ErrOtherPackages) {
		err = fmt.Errorf("%s gave %s, but %w", j.receipt.Source, j, err)
	}
	return fault.OrHint(err, "check the mirror; `cuenv lock --upgrade` locks what it has now")
}

// lockedSource returns the one source that an entry names.
func (in Installer) lockedSource(tool string, e lockfile.Entry) ([]source.Source, error) {
	if s, ok := in.sourceNamed(tool, e.Source); ok {
		return []source.Source{s}, nil
	}
	if e.Source == fileSource {
		names := usersFiles(e.Packages)
		return nil, fault.WithHint(fmt.Errorf("%s takes %s %s from the file %s", versions.LockFile, tool, e.Version, strings.Join(names, ", ")),
			"get that, and run `cuenv install ./%s`", strings.Join(names, " ./"))
	}
	return nil, fault.WithHint(fmt.Errorf("%s takes %s from %s, which is not among the sources now", versions.LockFile, tool, e.Source),
		"unset CUENV_SOURCE, or lock another source with `cuenv lock --upgrade`")
}

func (in Installer) sourceNamed(tool, name string) (source.Source, bool) {
	for _, s := range in.Sources(tool) {
		if s.Name() == name {
			return s, true
		}
	}
	return nil, false
}
