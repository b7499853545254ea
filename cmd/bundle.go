package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"cuenv/internal/bundle"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/install"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

func (a *app) bundleCommand() *cobra.Command {
	var noGCC bool
	c := &cobra.Command{
		Use:   "bundle FILE",
		Short: "Pack all that this project needs into one file, for a machine with no network",
		Long: `Pack all that is selected here into one file, installing it first if need be.
A gcc that the toolkit accepts goes in too, since the other machine may have none.
There, ` + "`cuenv install FILE`" + ` needs neither the network nor micromamba.`,
		Example: `  cuenv bundle solver.bundle
  scp solver.bundle ~/bin/cuenv cluster:`,
		Args: cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error { return a.bundle(ctx, args[0], noGCC) }),
	}
	c.Flags().BoolVar(&noGCC, "no-gcc", false, "leave out a gcc that the project does not pin")
	return c
}

func (a *app) bundle(ctx context.Context, path string, noGCC bool) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fault.WithHint(fmt.Errorf("there is no directory %s", filepath.Dir(path)), "make it, or name another file")
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !bundle.Is(path)) {
		return fault.WithHint(fmt.Errorf("%s is in the way, and is not a bundle", path), "name another file")
	}
	if err := a.CheckOutput(path); err != nil {
		return err
	}
	ctx, done, err := a.beginInstall(ctx)
	if err != nil {
		return err
	}
	defer done()
	trees, err := a.gatherBundle(ctx, noGCC)
	if err != nil {
		return err
	}
	var size int64
	for _, i := range trees {
		if report, err := store.Verify(ctx, i, tools.Expected(i), store.ByChecksum); err != nil {
			return err
		} else if !report.Sound() {
			return fault.WithHint(fmt.Errorf("%s is damaged: %s", tools.Label(i), report.Summary()), "%s", tools.RepairHint(i))
		}
		size += a.describe(i, false).Size
		a.ui.Say("packing %s", tools.Label(i))
	}
	bar := a.ui.Bar(filepath.Base(path), size)
	err = fsutil.ReplaceFrom(path, 0o666, func(w io.Writer) error { return bundle.Pack(ctx, w, a.Host.Platform(), trees, bar.Writer()) })
	bar.Close()
	if err == nil {
		a.ui.Say("wrote %s (%s); on the other machine, run `cuenv install` with that file", path, ui.Size(fsutil.Size(path)))
	}
	return err
}

// gatherBundle returns cuenv's own copy of all that is selected here.
func (a *app) gatherBundle(ctx context.Context, noGCC bool) ([]versions.Installation, error) {
	here, err := a.Select()
	if err != nil {
		return nil, err
	}
	trees, err := a.ownCopies(ctx, here)
	if err != nil || noGCC || !tools.WantsCompiler(here) || here.Choice(tools.GCC).Origin != versions.FromSystem || a.Host.IsWindows() {
		return trees, err
	}
	gcc, err := a.PortableGCC(here, trees[0])
	if err != nil {
		return nil, err
	}
	trees, err = a.ownCopies(ctx, here.With(versions.Spec{Tool: tools.GCC, Version: gcc}))
	return trees, fault.OrHint(err, "--no-gcc leaves the gcc out")
}

func (a *app) ownCopies(ctx context.Context, selection versions.Selection) (trees []versions.Installation, err error) {
	specs := selectedSpecs(selection)
	if len(specs) == 0 {
		return nil, fault.WithHint(errors.New("there is nothing to pack: no version is selected here"), "run `cuenv use VERSION` first")
	}
	outcome, err := a.ensure(ctx, install.Order{Selection: selection.With(specs...), OwnCopies: true})
	if err := errors.Join(err, outcome.Trial); err != nil {
		return nil, err
	}
	for _, spec := range specs {
		want, err := a.Want(selection, spec.Tool)
		if err != nil {
			return nil, err
		}
		i, _, err := a.OwnCopy(want)
		if err != nil {
			return nil, err
		}
		trees = append(trees, i)
	}
	return trees, nil
}
