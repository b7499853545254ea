package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/manager"
	"cuenv/shellinit"
	"cuenv/versions"
)

type useOptions struct {
	global, shell bool
	framework     string
	content       contentFlags
}

func useCommand(c *cli) *cobra.Command {
	var o useOptions
	command := &cobra.Command{
		Use:   "use SPEC...",
		Short: "Install what is missing, and use it in this project",
		Example: `  cuenv use 12.4                    this project, recorded in cuenv.toml
  cuenv use 12.4 gcc@11             with gcc 11 for the whole project
  cuenv use 13 --profile minimal    only the compiler and the runtime
  cuenv use --for torch             the one that your PyTorch was built with
  cuenv use latest --global         wherever no project says otherwise
  cuenv use 12.9 --shell            this shell only; unset CUENV_CUDA to end it`,
		Args: func(command *cobra.Command, args []string) error {
			if o.framework != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(command, args)
		},
		ValidArgsFunction: completeSpecs(c, true),
		RunE: c.runInterruptible(func(ctx context.Context, m *manager.Manager, args []string) error {
			request, err := o.parse(c, m, args)
			if err != nil {
				return err
			}
			result, err := m.Use(ctx, request)
			if err != nil {
				return err
			}
			return errors.Join(printUse(c, m, request.Scope, result), result.Failure)
		}),
	}
	command.Flags().BoolVarP(&o.global, "global", "g", false, "record the choice for all directories")
	command.Flags().BoolVar(&o.shell, "shell", false, "make the choice for this shell only")
	command.Flags().StringVar(&o.framework, "for", "", "take the toolkit that this was built with: torch")
	completeFlag(command, "for", []string{"torch"})
	command.MarkFlagsMutuallyExclusive("global", "shell")
	o.content.addTo(command)
	return command
}

func (o useOptions) parse(c *cli, m *manager.Manager, args []string) (r manager.UseRequest, err error) {
	if o.framework != "" {
		if name := strings.ToLower(o.framework); name != "torch" && name != "pytorch" {
			return r, usage(fault.WithHint(fmt.Errorf("--for does not know %q", o.framework), "it takes torch"))
		}
		spec, err := m.TorchToolkit()
		if err != nil {
			return r, err
		}
		args = append([]string{spec.String()}, args...)
	}
	if r.Specs, err = parseChoice(args); err != nil {
		return r, err
	}
	if r.Content, err = o.content.parse(); err != nil {
		return r, err
	}
	switch {
	case o.shell && c.env[shellVariable] == "":
		return r, fault.WithHint(errors.New("--shell needs the shell hook, which is not loaded"),
			"see `cuenv init --help`, or run: eval \"$(cuenv env %s)\"", strings.Join(args, " "))
	case o.shell:
		r.Scope = manager.InShell
	case o.global:
		r.Scope = manager.Everywhere
	}
	return r, nil
}

func printUse(c *cli, m *manager.Manager, scope manager.Scope, result manager.UseResult) error {
	if scope == manager.InShell {
		if err := printExports(c, result.Chosen); err != nil {
			return err
		}
	}
	for _, chosen := range result.Chosen {
		c.ui.Say("%s", describeChosen(m, scope, chosen))
	}
	if !c.hooked() && result.Active {
		c.ui.Say("the shell hook is not loaded here: see `cuenv init --help`, or use `cuenv exec -- COMMAND`")
	}
	if result.Unfit != nil {
		c.ui.Warn(result.Unfit)
	}
	for _, choice := range result.Overridden {
		c.ui.Say("here %s still selects %s %s", m.Tilde(choice.SetBy), choice.Tool, choice.Version)
	}
	if result.UpdatedLock != "" {
		c.ui.Say("updated %s", m.Tilde(result.UpdatedLock))
	}
	return nil
}

// printExports hands a choice to the hook's cuenv function, which evaluates it.
func printExports(c *cli, list []manager.Chosen) error {
	shell, err := shellinit.FindShell(c.env[shellVariable])
	if err != nil {
		return err
	}
	var updates []shellinit.Update
	for _, chosen := range list {
		updates = append(updates, shellinit.Update{Name: chosen.Variable(), Value: new(string(chosen.Version))})
	}
	_, err = io.WriteString(c.stdout, shell.Script(updates))
	return err
}

func describeChosen(m *manager.Manager, scope manager.Scope, chosen manager.Chosen) string {
	where := "in this shell"
	if scope == manager.Everywhere {
		where = "wherever no project says otherwise"
	} else if chosen.File != "" {
		where = fmt.Sprintf("in %s (%s)", m.Tilde(filepath.Dir(chosen.File)), filepath.Base(chosen.File))
	}
	switch i := chosen.Installation; {
	case chosen.PassedOver:
		return fmt.Sprintf("%s is recorded %s, and counts only on Linux", chosen.Spec, where)
	case i.Kind == versions.Installed:
		return fmt.Sprintf("%s is now used %s", i, where)
	case i.Kind != "":
		return fmt.Sprintf("%s at %s is now used %s", i, m.Tilde(i.Path), where)
	}
	return fmt.Sprintf("the system's %s is now used %s", chosen.Tool, where)
}
