package tools

import (
	"cmp"
	"fmt"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// pairing judges compilers for one toolkit.
type pairing struct {
	machine   *Machine
	toolkit   versions.Installation
	accepts   cuda.GCCRange
	suggested versions.Version
	// sealed, if set, says why only a gcc with its own old glibc will do.
	sealed string
	// wrapper is set for a toolkit whose own gcc is a script that looks for others.
	wrapper cuda.Wrapper
}

func wrapperOf(toolkit versions.Installation) cuda.Wrapper {
	if toolkit.Kind == versions.Installed || toolkit.Path == "" {
		return nil
	}
	return cuda.Home(toolkit.Path).Wrapper()
}

// ownChoice reports whether the toolkit brings a gcc that works here. If that is a wrapper, series is the one that it finds.
func (p pairing) ownChoice() (series versions.Version, works bool) {
	for _, series := range p.wrapper {
		if fsutil.FirstProgram(p.machine.Env.List("PATH"), "g++-"+string(series)) != "" {
			return series, true
		}
	}
	return "", p.wrapper == nil && p.toolkit.Kind != versions.Installed && cuda.Home(p.toolkit.Path).BringsGCC()
}

// passesOver reports whether plain nvcc would take a compiler of the toolkit's choosing before gcc.
func (p pairing) passesOver(gcc versions.Version) bool {
	series, works := p.ownChoice()
	if p.wrapper.Tries(gcc) {
		return works && series.Compare(gcc) > 0 // A wrapper tries the newest first.
	}
	return works || p.wrapper != nil
}

// needs32Bit reports whether the toolkit builds only what cuenv's own compilers cannot.
func (p pairing) needs32Bit() bool {
	return p.toolkit.Path != "" && p.machine.Host.Arch == "amd64" && p.toolkit.Version.Compare("7") < 0 && cuda.Home(p.toolkit.Path).Is32Bit()
}

func (m *Machine) pairingFor(toolkit versions.Installation) pairing {
	p := pairing{machine: m, toolkit: toolkit, sealed: m.unreadableGlibc(toolkit), wrapper: wrapperOf(toolkit)}
	p.accepts, p.suggested = cuda.GCCFor(toolkit.Version)
	if toolkit.Path != "" { // Limits move between updates, so the toolkit's own word outranks the table.
		p.accepts.Max = cmp.Or(cuda.Home(toolkit.Path).NewestGCC(), p.accepts.Max)
	}
	if !cuda.AtMost(p.suggested, p.accepts.Max) {
		p.suggested = p.accepts.Max
	}
	if at := slices.IndexFunc(p.wrapper, func(series versions.Version) bool { return series.Compare(p.suggested) <= 0 }); at >= 0 && !p.wrapper.Tries(p.suggested) {
		p.suggested = p.wrapper[at]
	}
	return p
}

// GCCFor returns the compilers that a toolkit accepts, and the one to advise.
func (m *Machine) GCCFor(toolkit versions.Installation) (accepts cuda.GCCRange, suggested versions.Version) {
	p := m.pairingFor(toolkit)
	return p.accepts, p.suggested
}

// unreadableGlibc says why the system's C headers cannot serve cuda, which may be no toolkit, or returns "".
func (m *Machine) unreadableGlibc(toolkit versions.Installation) string {
	minor, present := m.Host.GlibcHeaders()
	switch {
	case !present:
		return "this machine has no glibc headers"
	case toolkit.Version == "":
		return ""
	case !cuda.ReadsGlibc(toolkit.Version, minor, m.Host.Arch),
		toolkit.Kind != versions.Installed && cuda.Home(toolkit.Path).ClashesWithGlibc(minor):
		return fmt.Sprintf("it cannot read the headers of glibc 2.%d", minor)
	}
	return ""
}

func (p pairing) objection(gcc versions.Version) string {
	return cuda.Objection(p.toolkit.Version, p.accepts, gcc, p.machine.Host.Arch)
}

// againstSystem says why nvcc cannot be left to find a compiler by itself, or returns "".
func (p pairing) againstSystem() string {
	if p.sealed != "" {
		return p.sealed
	}
	env := p.machine.Env
	if _, works := p.ownChoice(); works || env["NVCC_CCBIN"] != "" && cuda.ReadsCCBIN(p.toolkit.Version) {
		return ""
	}
	if p.wrapper != nil {
		return fmt.Sprintf("it looks for g++-%s or an older one by that name, and the system has none", p.wrapper[0])
	}
	system, err := p.machine.Prober.Default(env.List("PATH"))
	if err != nil {
		return "the system has no gcc with a matching g++"
	}
	if objection := p.objection(system.Version); objection != "" {
		return fmt.Sprintf("the system's %s %s", system.Version, objection)
	}
	return ""
}

// mayPick reports whether cuenv would choose a gcc for the toolkit by itself.
func (p pairing) mayPick(gcc versions.Version) bool {
	return p.objection(gcc) == "" && gcc.Compare(p.oldestPick()) >= 0 && (p.wrapper == nil || p.wrapper.Tries(gcc))
}

// lockedPick returns the gcc that a lock fixes although the project pins none, if it suits the toolkit.
func (p pairing) lockedPick(s versions.Selection) versions.Version {
	if locked := s.LockedVersion(GCC); locked != "" && p.mayPick(locked) {
		return locked
	}
	return ""
}

// LockedPick is lockedPick for a toolkit that need not be installed.
func (m *Machine) LockedPick(s versions.Selection, toolkit versions.Version) versions.Version {
	return m.pairingFor(versions.Installation{Tool: CUDA, Version: toolkit, Kind: versions.Installed}).lockedPick(s)
}

// pick chooses among the compilers that are already here. Where an old glibc is
// called for, an old gcc that the user took the trouble to link is still tried, last.
func (p pairing) pick(s versions.Selection) (versions.Installation, bool, error) {
	anyGCC := versions.Spec{Tool: GCC, Version: versions.Latest}
	if locked := p.lockedPick(s); locked != "" {
		return p.machine.Find(anyGCC, Want{Choice: versions.Choice{Spec: anyGCC}, Locked: locked}.Accepts)
	}
	if p.needs32Bit() {
		return p.machine.Find(anyGCC, func(gcc versions.Installation) bool {
			return p.objection(gcc.Version) == "" && gcc.Kind != versions.Installed
		})
	}
	gcc, found, err := p.machine.Find(anyGCC, func(gcc versions.Installation) bool {
		return p.mayPick(gcc.Version) && (p.sealed == "" || gcc.Kind == versions.Installed)
	})
	if found || err != nil || p.sealed == "" {
		return gcc, found, err
	}
	return p.machine.Find(anyGCC, func(gcc versions.Installation) bool {
		return p.objection(gcc.Version) == "" && gcc.Kind == versions.Linked && gcc.Version.Compare("7") < 0
	})
}

// oldestPick keeps the gcc 4.4 that one project needed from serving every toolkit that states no lower limit.
func (p pairing) oldestPick() versions.Version {
	return slices.MinFunc([]versions.Version{p.suggested, "7"}, versions.Version.Compare)
}

// RejectedPinError is a pinned gcc that nvcc would not run.
type RejectedPinError struct{ error }

// checkPin refuses a pinned gcc that nvcc would reject outright.
func (p pairing) checkPin(s versions.Selection) error {
	gcc, found, err := p.machine.Chosen(s, GCC)
	if err != nil || !found || cuda.AtMost(gcc.Version, p.accepts.Max) {
		return err
	}
	return fault.WithHint(RejectedPinError{fmt.Errorf("%s accepts gcc up to %s, not the pinned %s", p.toolkit, p.accepts.Max, gcc.Version)},
		"run `cuenv use %s gcc@%s`", p.toolkit.Version.Truncate(2), p.suggested)
}

func hostCompilerNeeds(m *Machine, s versions.Selection, toolkit versions.Installation) ([]Need, error) {
	if m.Host.IsWindows() || !WantsCompiler(s) {
		return nil, nil
	}
	p := m.pairingFor(toolkit)
	if s.Choice(GCC).Origin != versions.FromSystem {
		return nil, p.checkPin(s)
	}
	reason := p.againstSystem()
	if reason == "" {
		return nil, nil
	}
	if _, found, err := p.pick(s); found || err != nil {
		return nil, err
	}
	if p.needs32Bit() {
		series := toolkit.Version.Truncate(2)
		return nil, fault.WithHint(UnusableError{fmt.Errorf("this %s is the 32-bit toolkit, and the compilers that cuenv installs build only 64-bit programs", toolkit)},
			"`cuenv use %s` takes the 64-bit toolkit, once no other %s is installed; or first adopt a gcc %s that can build with -m32, with `cuenv link PATH`", series, series, p.suggested)
	}
	return []Need{p.need(s, reason)}, nil
}

// UnusableError is a toolkit that no download would make work.
type UnusableError struct{ error }

func (p pairing) need(s versions.Selection, reason string) Need {
	if locked := p.lockedPick(s); locked != "" {
		return Need{Tool: GCC, Accepts: func(gcc versions.Version) bool { return gcc == locked }, Example: locked, Reason: reason}
	}
	accepts := func(gcc versions.Version) bool { return p.mayPick(gcc) && cuda.AtMost(gcc, p.suggested) }
	return Need{Tool: GCC, Accepts: accepts, Example: p.suggested, Reason: reason}
}

// PortableGCC returns the gcc of cuenv's own that would serve a toolkit on a machine that has none: one that is here, or else one to install.
func (m *Machine) PortableGCC(s versions.Selection, toolkit versions.Installation) (versions.Version, error) {
	p := m.pairingFor(toolkit)
	p.sealed = "the machine is unknown"
	gcc, found, err := p.pick(s)
	if found && gcc.Kind == versions.Installed {
		return gcc.Version, nil
	}
	return p.need(s, "").Example, err
}
