package cmd

import (
	"cmp"
	"runtime/debug"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
)

// version is set by the linker in builds that know it.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cuenv",
		Short: "Install CUDA toolkits without root, and switch them per project",
		Long: `cuenv installs CUDA toolkits in your home, each with a gcc that it accepts,
and switches between them as you change directory.

A SPEC is 12.4, cuda@12, gcc@11, cudnn@9, latest or system. A bare version means cuda.`,
		Example: `  cuenv init bash --write     hook into your shell, once
  cuenv use 12.4              install CUDA 12.4 and use it in this project
  cuenv current               see what is in use here, and why
  cuenv exec 13.0 -- make     run one command with another toolkit`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVarP(&a.yes, "yes", "y", false, "answer yes to every question")
	root.AddCommand(a.useCommand(), a.installCommand(), a.uninstallCommand(), a.linkCommand(), a.listCommand(),
		a.currentCommand(), a.whichCommand(), a.execCommand(), a.envCommand(), a.samplesCommand(),
		a.lockCommand(), a.bundleCommand(), a.matrixCommand(), a.pruneCommand(), a.verifyCommand(),
		a.doctorCommand(), a.explainCommand(), a.ideCommand(), a.initCommand(), a.completionCommand(), a.manpageCommand())
	return root
}

func (a *app) execute(args []string) error {
	root := a.root()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	if a.env[shellVariable] != "" { // The shell evaluates stdout, so help must not go there.
		root.SetOut(a.stderr)
	}
	parsed := false
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		err := c.ValidateFlagGroups()
		parsed = err == nil
		return err
	}
	c, err := root.ExecuteC()
	if err != nil && !parsed {
		return usage(fault.WithHint(err, "run `%s --help`", c.CommandPath()))
	}
	return err
}

// usageError is a command line that cuenv cannot read.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }
func (usageError) Status() int     { return exitUsage }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}
