package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/diagnose/doctor"
	"cuenv/internal/diagnose/explain"
)

type doctorOptions struct{ json, noCompile bool }

func (a *app) doctorCommand() *cobra.Command {
	var o doctorOptions
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine and project, and say how to fix what is wrong",
		Long: `Check the GPU, the driver, the toolkit, its gcc, the shell, Python and build
trees, then compile a kernel and run it. Nothing is changed. The status is 1
if there is an error; warnings, and having no GPU, are not errors.`,
		Example: `  cuenv doctor
  cuenv doctor --no-compile --json`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error { return a.doctor(ctx, o) }),
	}
	c.Flags().BoolVar(&o.json, "json", false, "print JSON")
	c.Flags().BoolVar(&o.noCompile, "no-compile", false, "do not compile or run a kernel")
	return c
}

func (a *app) doctor(ctx context.Context, o doctorOptions) (err error) {
	report := doctor.Examine(ctx, explain.Gather(ctx, a.Workspace), doctor.Options{Hooked: a.hooked(), Compile: !o.noCompile})
	if o.json {
		err = printJSON(a.stdout, report)
	} else {
		err = a.printReport(report)
	}
	if n := report.Errors(); err == nil && n > 0 {
		return fmt.Errorf("errors found: %d", n)
	}
	return err
}

func (a *app) printReport(r doctor.Report) error {
	system := cmp.Or(r.Distribution, "unknown (no /etc/os-release)") + ", glibc " + string(cmp.Or(r.Glibc, "unknown"))
	if a.Host.IsWindows() {
		system = "Windows"
	}
	noDriver := "none"
	if len(r.Unknown) > 0 {
		noDriver = "unknown"
	}
	driver, supported := cmp.Or(r.Driver, noDriver), cmp.Or(string(r.DriverCUDA), "unknown")
	switch {
	case r.Jetson != "":
		system, driver, supported = system+", Jetson", "L4T "+r.Jetson, "unknown (JetPack decides it)"
	case r.Driver == "":
		supported = noDriver
	case r.WSL:
		system, driver = system+", WSL2", driver+" (Windows)"
	}
	rows := [][]string{{"system:", system}}
	for _, gpu := range r.GPUs {
		rows = append(rows, []string{"GPU:", gpu.String() + ", compute capability " + string(cmp.Or(gpu.Capability, "unknown"))})
	}
	toolkit := "none"
	if r.Toolkit != nil {
		toolkit = string(r.Toolkit.Version) + " at " + a.tilde(r.Toolkit.Path)
	}
	rows = append(rows, []string{"driver:", driver}, []string{"toolkit in use:", toolkit}, []string{"newest CUDA that the driver supports:", supported}, nil)
	if err := printTable(a.stdout, rows); err != nil {
		return err
	}
	for _, f := range r.Findings {
		a.printLabelled(string(f.Level), f.Message)
		a.printLabelled("  fix:", f.Fix)
	}
	return nil
}

// printLabelled prints text, if there is any, in a column beside its label.
func (a *app) printLabelled(label, text string) {
	if text != "" {
		fmt.Fprintf(a.stdout, "%-8s %s\n", label, strings.ReplaceAll(text, "\n", "\n         "))
	}
}
