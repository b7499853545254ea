package tools

import (
	"cmp"
	"fmt"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/host"
	"cuenv/versions"
)

// Limit is what a library needs from one release on. A later row adds to the earlier ones.
type Limit struct {
	From versions.Version
	// ForCUDA keeps the row to that build.
	ForCUDA versions.Version
	// GPU is the oldest compute capability, and Driver the oldest Linux driver. Either may be "".
	GPU, Driver versions.Version
}

// LimitOf returns all that one build of a library needs.
func (t Tool) LimitOf(version, forCUDA versions.Version) (all Limit) {
	for _, l := range t.Limits {
		if version.Compare(l.From) >= 0 && (l.ForCUDA == "" || l.ForCUDA == forCUDA) {
			all.GPU, all.Driver = cmp.Or(l.GPU, all.GPU), cmp.Or(l.Driver, all.Driver)
		}
	}
	return all
}

// Objection says why a limit is not met, in words that follow the library's name, or returns "".
// Every GPU counts, and so does each of a project's architectures, which stand for the GPUs that its programs will run on.
func (l Limit) Objection(machine cuda.Fit, arch []versions.Arch) string {
	gpus := machine.Usable()
	for _, a := range arch {
		gpus = append(gpus, host.GPU{Name: "sm_" + string(a), Capability: a.Capability()})
	}
	for _, gpu := range gpus {
		if gpu.Capability != "" && gpu.Capability.Compare(l.GPU) < 0 {
			return fmt.Sprintf("needs compute capability %s, and %s has %s", l.GPU, gpu, gpu.Capability)
		}
	}
	if driver := machine.DriverVersion(); driver != "" && !machine.WindowsDriver() && driver.Compare(l.Driver) < 0 {
		return fmt.Sprintf("needs driver %s, and this one is %s", l.Driver, machine.Driver)
	}
	return ""
}

// Unfit says why an installed library cannot run on a machine, or returns nil.
func Unfit(i versions.Installation, machine cuda.Fit, arch []versions.Arch) error {
	tool := Named(i.Tool)
	objection := tool.LimitOf(i.Version, i.ForCUDA).Objection(machine, arch)
	if objection == "" {
		return nil
	}
	err := fmt.Errorf("%s cannot run here: it %s", i, objection)
	for n, l := range tool.Limits {
		if tool.LimitOf(l.From, i.ForCUDA).Objection(machine, arch) != "" && n > 0 {
			return fault.WithHint(err, "run `cuenv use '%s@<%s'`", i.Tool, l.From)
		} else if n == 0 && tool.LimitOf(l.From, i.ForCUDA).Objection(machine, arch) != "" {
			break
		}
	}
	return fault.WithHint(err, "programs can be built with it here, and run elsewhere")
}
