package tools

import (
	"cmp"
	"fmt"
	"slices"

	"cuenv/internal/compiler"
	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/host"
	"cuenv/internal/receipt"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Machine is all that tools may look at.
type Machine struct {
	Store  versions.Store
	Host   host.Host
	Prober compiler.Prober
	// Env is the user's own environment, without cuenv's changes.
	Env shellinit.Environ
	// Pending are installations on their way into the store. They go before all others.
	Pending []versions.Installation
}

// Stored lists the matching versions that the store knows, best first.
func (m *Machine) Stored(spec versions.Spec) ([]versions.Installation, error) {
	var list []versions.Installation
	for _, i := range m.Pending {
		if i.Tool == spec.Tool && i.Version.Matches(spec.Version) {
			list = append(list, i)
		}
	}
	stored, err := m.Store.List(spec.Tool, spec.Version)
	return append(list, stored...), err
}

// Discovered lists the matching versions that are on the machine without cuenv, newest first.
func (m *Machine) Discovered(spec versions.Spec) []versions.Installation {
	discover := Named(spec.Tool).Discover
	if discover == nil {
		return nil
	}
	list := discover(m, spec.Version)
	slices.SortStableFunc(list, func(a, b versions.Installation) int { return b.Version.Compare(a.Version) })
	return list
}

// All lists every matching version, best first.
func (m *Machine) All(spec versions.Spec) ([]versions.Installation, error) {
	list, err := m.Stored(spec)
	for _, found := range m.Discovered(spec) {
		if !slices.ContainsFunc(list, func(i versions.Installation) bool { return files.Same(i.Path, found.Path) }) {
			list = append(list, found)
		}
	}
	return list, err
}

// Find returns the best installation for spec that accept, if given, takes.
// The machine is searched only when the store has none, which keeps hooks and shims quick.
func (m *Machine) Find(spec versions.Spec, accept func(versions.Installation) bool) (versions.Installation, bool, error) {
	usable := func(i versions.Installation) bool {
		return (i.Kind != versions.Linked || files.Exists(i.Path)) && (accept == nil || accept(i))
	}
	list, err := m.Stored(spec)
	if err != nil {
		return versions.Installation{}, false, err
	}
	if !slices.ContainsFunc(list, usable) {
		list = m.Discovered(spec)
	}
	if i := slices.IndexFunc(list, usable); i >= 0 {
		return list[i], true, nil
	}
	return versions.Installation{}, false, nil
}

// Require returns the installation for a choice, or an error that says how to get it.
func (m *Machine) Require(choice versions.Choice) (versions.Installation, error) {
	i, found, err := m.Find(choice.Spec, nil)
	if found || err != nil {
		return i, err
	}
	setBy := ""
	if choice.SetBy != "" {
		setBy = " (set by " + choice.SetBy + ")"
	}
	return i, fault.WithHint(fmt.Errorf("%s %s is not installed%s", choice.Tool, choice.Version, setBy),
		"%s", cmp.Or(Named(choice.Tool).Obtain, "run `cuenv install "+choice.String()+"`"))
}

// Lacks names what options ask for beyond an installation. It also refuses a tree of a newer format.
func Lacks(i versions.Installation, options versions.Options) ([]string, error) {
	tool := Named(i.Tool)
	if i.Kind != versions.Installed {
		if tool.Lacks == nil {
			return nil, nil
		}
		return tool.Lacks(i, options.Components), nil
	}
	r, err := receipt.Read(i)
	if err != nil || tool.Components == nil {
		return nil, err
	}
	return r.Lacks(options), nil
}
