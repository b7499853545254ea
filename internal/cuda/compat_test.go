package cuda

import (
	"strings"
	"testing"

	"cuenv/internal/host"
	"cuenv/internal/testkit"
	"cuenv/versions"
)

func TestCompatIsAdvisedOnlyWhereItExistsAndWorks(t *testing.T) {
	server := func(driver string) Fit {
		return Fit{Graphics: host.Graphics{Driver: driver, GPUs: []host.GPU{{Name: "NVIDIA A100", Capability: "8.0", HeldBy: "nvidia"}}}}
	}
	jetson := func(own versions.Version) Fit { return Fit{Graphics: host.Graphics{Jetson: "R3x", JetsonCUDA: own}} }
	for n, c := range []struct {
		machine Fit
		cuda    versions.Version
		advised bool
	}{
		{server("535.104.05"), "13.2", true}, {server("545.23.08"), "13.0", false}, {server("470.57.02"), "13.0", false},
		{server("550.54.15"), "13.5", false}, {server("580.65.06"), "13.5", true}, {server("470.57.02"), "12.4", false},
		{jetson("11.4"), "12.2", true}, {jetson("11.4"), "12.6", false}, {jetson("12.6"), "12.9", true}, {jetson("10.2"), "11.8", false},
	} {
		flaw := c.machine.DriverFlaw(c.cuda)
		if flaw.Level == Runs || strings.Contains(flaw.Fix, "compat") != c.advised {
			t.Errorf("case %d: %+v", n, flaw)
		}
	}
	testkit.Contains(t, server("545.23.08").CompatObjection("13.0"), "error 803", "535, 550")
}

func TestAHoleInAReleasesArchitecturesIsNoticed(t *testing.T) {
	b300 := Fit{Graphics: host.Graphics{GPUs: []host.GPU{{Name: "B300", Capability: "10.3", HeldBy: "nvidia"}}}}
	testkit.Equal(t, b300.Worst("12.8").Level, ThroughPTX)
	testkit.Equal(t, b300.Arch("12.8")+" "+b300.Arch("12.9"), "sm_100 sm_103")
	testkit.Equal(t, b300.Worst("12.9").Level, Runs)
}
