package cmd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/ide"
	"cuenv/internal/tools"
	"cuenv/versions"
)

type ideOptions struct{ print, legacy bool }

func (a *app) ideCommand() *cobra.Command {
	var o ideOptions
	c := &cobra.Command{
		Use:   "ide " + strings.Join(ide.Names(), " | "),
		Short: "Write an editor's settings for the selected toolkit",
		Long: `Write project-local settings for the selected toolkit, and again after a switch.
Existing files keep your own settings and comments. They name paths of this
machine, so keep them out of version control.`,
		Example: `  cuenv ide vscode clangd
  cuenv ide cmake && cmake --preset cuenv
  cuenv ide vs --print`,
		ValidArgs: ide.Names(),
		Args:      cobra.MatchAll(cobra.MinimumNArgs(1), cobra.OnlyValidArgs),
		RunE:      a.run(func(_ context.Context, names []string) error { return a.ide(names, o) }),
	}
	c.Flags().BoolVar(&o.print, "print", false, "print the files as they would be, and change nothing")
	c.Flags().BoolVar(&o.legacy, "legacy", false, "for vs, write the files of Visual Studio 2005 and 2008 too")
	return c
}

func (a *app) ide(names []string, o ideOptions) error {
	_, activation, err := a.enter(nil)
	if err != nil {
		return err
	}
	cuda, selected := activation.Using(tools.CUDA)
	if !selected {
		return fault.WithHint(errors.New("settings are made for one toolkit, and none is selected here"), "run `cuenv use VERSION` first")
	}
	project := ide.Project{Machine: a.Machine, Activation: activation, Toolkit: cuda.Installation, Dir: versions.ProjectDir(a.Dir, a.Config.Home), Legacy: o.legacy}
	return fsutil.Editing(project.Dir, func() error { return a.editSettings(project, names, o.print) })
}

func (a *app) editSettings(project ide.Project, names []string, printOnly bool) error {
	var edits []ide.Edit
	for _, name := range names { // All are worked out first, so that a file that cannot be read changes none.
		more, err := project.Edits(name)
		if err != nil {
			return err
		}
		for _, edit := range more {
			if err := fsutil.StaysInProject(edit.Path, project.Dir, a.Config.Home); err != nil {
				return err
			}
		}
		edits = append(edits, more...)
	}
	for _, edit := range edits {
		if err := a.applyEdit(edit, printOnly, len(edits) > 1); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) applyEdit(edit ide.Edit, printOnly, several bool) error {
	switch {
	case printOnly:
		if several {
			a.ui.Say("==> %s <==", filepath.Base(edit.Path))
		}
		_, err := fmt.Fprint(a.stdout, edit.Text)
		return err
	case !edit.Changed:
		a.ui.Say("%s is up to date", a.tilde(edit.Path))
		return nil
	}
	err := fsutil.Rewrite(edit.Path, edit.Text, 0o666)
	if err == nil {
		a.ui.Say("wrote %s", strings.TrimSuffix(a.tilde(edit.Path)+"; "+edit.Advice, "; "))
	}
	return err
}
