package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/shellinit"
	"cuenv/versions"
)

// shellVariable is set by the hook's cuenv function when it will evaluate stdout.
const shellVariable = "_CUENV_SHELL"

type useOptions struct {
	global, shell bool
	framework     string
	content       contentFlags
}

func (a *app) useCommand() *cobra.Command {
	var o useOptions
	c := &cobra.Command{
		Use:   "use SPEC...",
		Short: "Install what is missing, and use it in this project",
		Example: `  cuenv use 12.4                    this project, recorded in cuenv.toml
  cuenv use 12.4 gcc@11             with gcc 11 for the whole project
  cuenv use 13 --profile minimal    only the compiler and the runtime
  cuenv use --for torch             the one that your PyTorch was built with
  cuenv use latest --global         wherever no project says otherwise
  cuenv use 12.9 --shell            this shell only; unset CUENV_CUDA to end it`,
		Args: func(c *cobra.Command, args []string) error {
			if o.framework != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(c, args)
		},
		ValidArgsFunction: a.completeSpecs(true),
		RunE:              a.run(func(ctx context.Context, args []string) error { return a.use(ctx, args, o) }),
	}
	c.Flags().BoolVarP(&o.global, "global", "g", false, "record the choice for all directories")
	c.Flags().BoolVar(&o.shell, "shell", false, "make the choice for this shell only")
	c.Flags().StringVar(&o.framework, "for", "", "take the toolkit that this was built with: torch")
	completeFlag(c, "for", []string{"torch"})
	c.MarkFlagsMutuallyExclusive("global", "shell")
	o.content.addTo(c)
	return c
}

func (a *app) use(ctx context.Context, args []string, o useOptions) error {
	if o.framework != "" {
		spec, err := a.specFor(o.framework)
		if err != nil {
			return err
		}
		args = append([]string{spec}, args...)
	}
	specs, err := parseSpecs(args, false)
	if err != nil {
		return err
	}
	content, err := o.content.parse()
	if err != nil {
		return err
	}
	if o.shell && a.env[shellVariable] == "" {
		return fault.WithHint(errors.New("--shell needs the shell hook, which is not loaded"),
			"see `cuenv init --help`, or run: eval \"$(cuenv env %s)\"", strings.Join(args, " "))
	}
	if !o.shell && !o.global {
		if err := a.CheckWrites(versions.ProjectDir(a.Dir, a.Config.Home), versions.ProjectFile, versions.VersionFile, versions.LockFile); err != nil {
			return err
		}
	}
	ctx, done, err := a.beginInstall(ctx)
	if err != nil {
		return err
	}
	defer done()
	selection, err := a.scopeOf(o)
	if err != nil {
		return err
	}
	if specs, err = a.settleLatest(ctx, selection, specs); err != nil {
		return err
	}
	if selection, err = withContent(a.Narrow(selection.With(specs...)), content); err != nil {
		return err
	}
	if err := a.checkCompat(ctx, selection, content); err != nil {
		return err
	}
	// A lock names packages, which a toolkit that is merely found on the machine does not have.
	locked := !o.shell && !o.global && a.hasLock()
	outcome, err := a.ensure(ctx, install.Order{Selection: selection, OwnCopies: locked})
	if err != nil {
		return err
	}
	places, err := a.record(specs, content, o)
	if err != nil {
		return err
	}
	a.reportUse(outcome.Activation, specs, places)
	a.warnIfUnfit(ctx, outcome.Activation)
	if !o.shell {
		a.warnIfOverridden(specs)
	}
	if locked {
		err = a.keepLockCurrent(ctx)
	}
	a.NoteHere()
	return errors.Join(outcome.Trial, err)
}

// scopeOf returns the selection that a choice joins: what is in force beneath it, not above it.
func (a *app) scopeOf(o useOptions) (versions.Selection, error) {
	selector, dir := a.Selector(), a.Dir
	if !o.shell {
		selector.Getenv = nil
	}
	if o.global {
		dir = ""
	}
	return selector.Select(dir)
}

// record keeps the choice, and says for each spec where it now holds.
func (a *app) record(specs []versions.Spec, content versions.Options, o useOptions) ([]string, error) {
	switch {
	case o.shell:
		return slices.Repeat([]string{"in this shell"}, len(specs)), a.exportChoices(specs)
	case o.global:
		if _, err := versions.Record(a.Store.GlobalFile(), tools.Names(), specs, content); err != nil {
			return nil, err
		}
		return slices.Repeat([]string{"wherever no project says otherwise"}, len(specs)), a.Store.Touch()
	}
	dir := versions.ProjectDir(a.Dir, a.Config.Home)
	a.NoteProject(versions.Selection{Project: dir})
	places, err := versions.Record(filepath.Join(dir, versions.ProjectFile), tools.Names(), specs, content)
	for i, file := range places {
		places[i] = fmt.Sprintf("in %s (%s)", a.tilde(dir), filepath.Base(file))
	}
	return places, err
}

func (a *app) exportChoices(specs []versions.Spec) error {
	shell, err := shellinit.FindShell(a.env[shellVariable])
	if err != nil {
		return err
	}
	var updates []shellinit.Update
	for _, spec := range specs {
		updates = append(updates, shellinit.Update{Name: spec.Variable(), Value: new(string(spec.Version))})
	}
	_, err = io.WriteString(a.stdout, shell.Script(updates))
	return err
}

func (a *app) reportUse(activation *tools.Activation, specs []versions.Spec, places []string) {
	for i, spec := range specs {
		if a.PassesOver(spec.Tool) {
			a.ui.Say("%s is recorded %s, and counts only on Linux", spec, places[i])
			continue
		}
		what := "the system's " + spec.Tool
		if active, ok := activation.Using(spec.Tool); ok && active.Kind == versions.Installed {
			what = active.String()
		} else if ok {
			what = active.String() + " at " + a.tilde(active.Path)
		}
		a.ui.Say("%s is now used %s", what, places[i])
	}
	if !a.hooked() && len(activation.Active) > 0 {
		a.ui.Say("the shell hook is not loaded here: see `cuenv init --help`, or use `cuenv exec -- COMMAND`")
	}
}

// warnIfOverridden explains why a choice that was just recorded has no effect here.
func (a *app) warnIfOverridden(specs []versions.Spec) {
	here, err := a.Select()
	if err != nil {
		return // The hook and every other command report it.
	}
	for _, spec := range specs {
		if choice := here.Choice(spec.Tool); choice.Version != spec.Version && choice.SetBy != "" {
			a.ui.Say("here %s still selects %s %s", a.tilde(choice.SetBy), choice.Tool, choice.Version)
		}
	}
}
