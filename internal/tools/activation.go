package tools

import (
	"errors"
	"fmt"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/hostcc"
	"cuenv/shellinit"
	"cuenv/versions"
)

// Activation is what a selection comes to on this machine.
type Activation struct {
	Selection versions.Selection
	Change    shellinit.Change
	// Active lists what is in use, picked compilers too.
	Active []Active
	// Problems are choices that could not be met. Their tools are left out of Change.
	Problems []error
	// Notices are worth a line, and stop nothing.
	Notices []error
	// Compat says that the toolkit's own user-space driver is in effect.
	Compat bool

	machine       *Machine
	systemRuntime func() []string
	// vendors are the OpenCL drivers that the selected tools bring.
	vendors []Vendor
}

// Active is an installation in use.
type Active struct {
	versions.Installation
	// PickedFor names the program that it serves, if cuenv chose it rather than the user.
	PickedFor string
}

// Activate works out the environment for a selection. It takes no lock and uses no network.
func (m *Machine) Activate(selection versions.Selection) *Activation {
	a := &Activation{Selection: selection, machine: m, systemRuntime: hostcc.SystemRuntime(m.Host)}
	var prompt []string
	for _, tool := range All() {
		choice := selection.Choice(tool.Name)
		if choice.Version == versions.System {
			continue
		}
		i, err := a.add(tool)
		if err != nil {
			a.Problems = append(a.Problems, err)
			continue
		}
		prompt = append(prompt, tool.Name+" "+string(tool.Series(i.Version)))
	}
	if err := a.addVendors(); err != nil {
		a.Problems = append(a.Problems, err)
	}
	if len(prompt) > 0 {
		a.Change.Set("CUENV_PROMPT", strings.Join(prompt, ", "))
	}
	return a
}

func (a *Activation) add(tool Tool) (versions.Installation, error) {
	i, err := a.machine.Require(a.Selection, tool.Name)
	if err != nil {
		return i, err
	}
	lacking, err := Lacks(i, Content(a.Selection))
	if IsDamage(err) { // The tree may work all the same.
		a.Notices = append(a.Notices, err)
	} else if err != nil {
		return i, err
	}
	if err := CheckPrograms(i); err != nil {
		return i, err
	}
	if len(lacking) > 0 {
		a.notice(fmt.Errorf("%s lacks %s", i, strings.Join(lacking, ", ")), "run `cuenv install`")
	}
	a.Active = append(a.Active, Active{Installation: i})
	return i, tool.Activate(a, i)
}

func (a *Activation) notice(err error, hint string, args ...any) {
	a.Notices = append(a.Notices, fault.WithHint(err, hint, args...))
}

// Err returns the problems as one error, or nil.
func (a *Activation) Err() error { return errors.Join(a.Problems...) }

// Using returns the installation in use for a tool.
func (a *Activation) Using(tool string) (Active, bool) {
	for _, active := range a.Active {
		if active.Tool == tool {
			return active, true
		}
	}
	return Active{}, false
}

// Summary returns a text such as "cuda 12.4.1, gcc 13.4.0".
func (a *Activation) Summary() string {
	names := make([]string, len(a.Active))
	for i, active := range a.Active {
		names[i] = active.String()
	}
	return strings.Join(names, ", ")
}

// InUse lists what a selection uses, even if that is too damaged to activate. It writes nothing.
func (m *Machine) InUse(s versions.Selection) (list []versions.Installation) {
	for _, choice := range s.Choices {
		if choice.Version == versions.System {
			continue
		}
		i, found, _ := m.Chosen(s, choice.Tool) // Activating reports any error.
		if found {
			list = append(list, i)
		}
		if !found || i.Tool != CUDA || !WantsCompiler(s) || m.Host.IsWindows() || s.Choice(GCC).Origin != versions.FromSystem {
			continue
		}
		if p := m.pairingFor(i); p.againstSystem() != "" {
			if gcc, picked, _ := p.pick(s); picked {
				list = append(list, gcc)
			}
		}
	}
	return list
}
