package cmd

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/workspace"
	"cuenv/shellinit"
)

type initOptions struct{ write, remove bool }

func (a *app) initCommand() *cobra.Command {
	var o initOptions
	c := &cobra.Command{
		Use:   "init SHELL",
		Short: "Print the shell hook, or add it to your rc file",
		Long: `Print the hook that switches versions on cd and before each prompt.
SHELL is one of ` + strings.Join(shellinit.ShellNames(), ", ") + ", or powershell for the one that comes with Windows.",
		Example: `  cuenv init bash --write        add one marked line to ~/.bashrc
  cuenv init bash --remove       take it out again
  eval "$(cuenv init zsh)"       load the hook into this shell
  cuenv init fish | source
  cuenv init pwsh | Out-String | Invoke-Expression`,
		ValidArgs: shellinit.ShellNames(),
		Args:      cobra.ExactArgs(1),
		RunE:      a.run(func(_ context.Context, args []string) error { return a.initShell(args[0], o) }),
	}
	c.Flags().BoolVar(&o.write, "write", false, "add the line that loads the hook to the shell's rc file")
	c.Flags().BoolVar(&o.remove, "remove", false, "remove that line")
	c.MarkFlagsMutuallyExclusive("write", "remove")
	return c
}

func (a *app) initShell(name string, o initOptions) error {
	shell, err := shellinit.FindShell(name)
	if err != nil {
		return usage(err)
	}
	program, err := a.program()
	if err != nil {
		return err
	}
	switch {
	case o.write:
		a.syncShims(nil, nil)
		path, changed, err := shell.WriteRC(a.Config.Home, a.env, program)
		return a.reportRC(path, changed, err, "added the hook to %s; it loads in each new shell", "%s has the hook already")
	case o.remove:
		path, changed, err := shell.RemoveRC(a.Config.Home, a.env)
		return a.reportRC(path, changed, err, "removed the hook from %s", "%s has no line of cuenv's")
	}
	script := shell.Init(shellinit.Hook{Program: program, ShimDir: a.Config.ShimDir, Inputs: workspace.Inputs()})
	if shell.Loader("") != "" {
		path, err := a.GeneratedFile("hook", script)
		if err != nil {
			return err
		}
		script = shell.Loader(path)
	}
	_, err = io.WriteString(a.stdout, script)
	return err
}

func (a *app) reportRC(path string, changed bool, err error, ifChanged, ifNot string) error {
	switch {
	case err != nil:
		return err
	case changed:
		a.ui.Say(ifChanged, a.tilde(path))
	default:
		a.ui.Say(ifNot, a.tilde(path))
	}
	return nil
}
