package tools

import (
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/hostcc"
	"cuenv/internal/world"
	"cuenv/versions"
)

// Machine is all that a descriptor may look at.
type Machine struct {
	World  world.World
	Host   host.Host
	Prober hostcc.Prober
	Store  versions.Store
	// Shared are read-only stores, whose versions count as installed.
	Shared []versions.Store
}

// Home returns the toolkit at dir.
func (m Machine) Home(dir string) cuda.Home { return cuda.HomeAt(m.World.Files, dir) }

// Stores lists the user's own store, and then the shared ones.
func (m Machine) Stores() []versions.Store { return append([]versions.Store{m.Store}, m.Shared...) }

// InAStore reports whether a path lies in one of the Stores.
func (m Machine) InAStore(path string) bool {
	return slices.ContainsFunc(m.Stores(), func(s versions.Store) bool { return fsutil.Within(s.Root, path) })
}

// PassesOver reports whether a tool does not exist for this system.
func (m Machine) PassesOver(tool string) bool { return m.Host.IsWindows() && Named(tool).LinuxOnly }
