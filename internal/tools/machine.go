package tools

import (
	"cmp"
	"slices"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/hostcc"
	"cuenv/internal/store"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Machine is all that tools may look at.
type Machine struct {
	Store versions.Store
	// Shared are read-only stores, whose versions count as installed.
	Shared []versions.Store
	Host   host.Host
	Prober hostcc.Prober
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
	slices.SortStableFunc(list, newestFirst)
	stored, err := m.Store.List(spec.Tool, spec.Version)
	for _, store := range m.Shared {
		if store == m.Store {
			continue
		}
		shared, sharedErr := store.List(spec.Tool, spec.Version)
		for _, i := range shared {
			i.Shared = true
			stored = append(stored, i)
		}
		err = cmp.Or(err, fault.OrHint(sharedErr, "ask its owner to make it readable, or take it out of CUENV_SHARED_ROOTS"))
	}
	slices.SortStableFunc(stored, newestFirst)
	return append(list, stored...), err
}

func newestFirst(a, b versions.Installation) int { return b.Version.Compare(a.Version) }

// InAStore reports whether a path lies in the user's own store or a shared one.
func (m *Machine) InAStore(path string) bool {
	return slices.ContainsFunc(append([]versions.Store{m.Store}, m.Shared...), func(s versions.Store) bool { return fsutil.Within(s.Root, path) })
}

// PassesOver reports whether a tool does not exist for this system.
func (m *Machine) PassesOver(tool string) bool { return m.Host.IsWindows() && Named(tool).LinuxOnly }

// Narrow leaves to the system the tools that do not exist for it.
func (m *Machine) Narrow(s versions.Selection) versions.Selection {
	s.Choices = slices.Clone(s.Choices)
	for n, choice := range s.Choices {
		if m.PassesOver(choice.Tool) {
			s.Choices[n] = versions.Selection{}.Choice(choice.Tool)
		}
	}
	return s
}

// Discovered lists the matching versions that are on the machine without cuenv, newest first.
func (m *Machine) Discovered(spec versions.Spec) []versions.Installation {
	discover := Named(spec.Tool).Discover
	if discover == nil || m.PassesOver(spec.Tool) {
		return nil
	}
	list := discover(m, spec.Version)
	slices.SortStableFunc(list, newestFirst)
	return list
}

// All lists every matching version, best first.
func (m *Machine) All(spec versions.Spec) ([]versions.Installation, error) {
	list, err := m.Stored(spec)
	for _, found := range m.Discovered(spec) {
		if !slices.ContainsFunc(list, func(i versions.Installation) bool { return fsutil.Same(i.Path, found.Path) }) {
			list = append(list, found)
		}
	}
	return list, err
}

// Find returns the best installation for spec that accept, if given, takes.
// The machine is searched only when the store has none, which keeps hooks and shims quick.
func (m *Machine) Find(spec versions.Spec, accept func(versions.Installation) bool) (versions.Installation, bool, error) {
	usable := func(i versions.Installation) bool {
		return (i.Kind != versions.Linked || fsutil.Exists(i.Path)) && (accept == nil || accept(i))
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

// Lacks names what options ask for beyond an installation. It also refuses a tree of a newer format.
func Lacks(i versions.Installation, options versions.Options) ([]string, error) {
	tool := Named(i.Tool)
	if i.Kind != versions.Installed {
		if tool.Lacks == nil {
			return nil, nil
		}
		return tool.Lacks(i, options.Components), nil
	}
	r, err := store.ReadReceipt(i)
	if err != nil || tool.Components == nil {
		return nil, err
	}
	return r.Lacks(options), nil
}
