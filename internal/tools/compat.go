package tools

import (
	"slices"

	"cuenv/internal/cuda"
	"cuenv/versions"
)

// addCompat puts a toolkit's newer user-space driver first, but only on a machine
// that needs and allows it: a store serves many, and on others it breaks every program.
// A toolkit that is not cuenv's often has one unasked, so there the project has to name it.
func (a *Activation) addCompat(i versions.Installation) {
	dir, version := cuda.Home(i.Path).Compat()
	if dir == "" || i.Kind != versions.Installed && !slices.Contains(a.Selection.Components, cuda.CompatComponent) {
		return
	}
	machine := cuda.Fit{Graphics: a.machine.Host.ReadGraphics()}
	if machine.Driver != "" && machine.DriverVersion().Compare(version) < 0 && machine.CompatObjection(i.Version) == "" {
		a.Change.Prepend("LD_LIBRARY_PATH", dir)
		a.Compat = true
	}
}
