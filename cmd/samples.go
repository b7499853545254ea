package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/install"
	"cuenv/internal/samples"
	"cuenv/internal/shquote"
	"cuenv/internal/source/vendorfile"
	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) samplesCommand() *cobra.Command {
	var list bool
	c := &cobra.Command{
		Use:   "samples [NAME] [DIR]",
		Short: "Copy out the samples of the selected toolkit or SDK, ready to build",
		Long: `Copy out NVIDIA's samples for the selected toolkit, installing them first if
need be, or those of a selected amd-app-sdk. With no NAME, or the name "all",
every sample is copied. DIR must be new or empty; by default it is ./NAME, or
./cuda-samples.`,
		Example: `  cuenv samples --list
  cuenv samples deviceQuery
  cuenv samples all ~/src/samples`,
		Args: cobra.MaximumNArgs(2),
		RunE: a.run(func(ctx context.Context, args []string) error { return a.samples(ctx, args, list) }),
	}
	c.Flags().BoolVar(&list, "list", false, "only print the samples' names")
	return c
}

// samplesArguments takes a lone argument with a slash or a dot for the directory.
func samplesArguments(args []string) (name, dir string) {
	args = append(args, "", "")
	if name, dir = args[0], args[1]; dir == "" && strings.ContainsAny(name, "/.") {
		name, dir = "", name
	}
	if name == "all" {
		name = ""
	}
	return name, cmp.Or(dir, name, "cuda-samples")
}

func (a *app) samples(ctx context.Context, args []string, listOnly bool) error {
	name, dir := samplesArguments(args)
	if entries, err := os.ReadDir(dir); !listOnly && (len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return fault.WithHint(fmt.Errorf("%s is in the way", dir), "name a new or empty directory")
	}
	if err := a.CheckOutput(dir); err != nil && !listOnly {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	_, activation, err := a.enter(nil)
	if err != nil {
		return err
	}
	sdks, err := a.sampleCollections(ctx, activation)
	if err != nil {
		return err
	}
	if listOnly {
		names, err := samples.Names(sdks)
		for _, name := range names {
			fmt.Fprintln(a.stdout, name)
		}
		return err
	}
	choice, err := samples.Choose(sdks, name)
	if err != nil {
		return err
	}
	if err := a.copySamples(ctx, activation, choice, dir); err != nil {
		return err
	}
	where := filepath.Join(dir, choice.Dir)
	a.ui.Say("ready: cd %s && %s", shquote.Quote(where), samples.BuildCommand(where, a.hooked()))
	return nil
}

// sampleCollections returns NVIDIA's samples for the selected toolkit, and then those that other selected tools bring.
func (a *app) sampleCollections(ctx context.Context, activation *tools.Activation) (sdks []string, err error) {
	for _, active := range activation.Active {
		if inside := tools.Named(active.Tool).SamplesDir; inside != "" {
			sdks = append(sdks, filepath.Join(active.Path, inside))
		}
	}
	cuda, selected := activation.Using(tools.CUDA)
	if !selected && len(sdks) == 0 {
		return nil, fault.WithHint(errors.New("samples are made for one toolkit, and none is selected here"), "run `cuenv use VERSION` first")
	} else if !selected {
		return sdks, nil
	}
	own, err := a.ensureSamples(ctx, activation, cuda.Installation)
	if err != nil && len(sdks) > 0 && ctx.Err() == nil {
		a.ui.Warn(err)
		return sdks, nil
	}
	return append([]string{own}, sdks...), err
}

// ensureSamples returns the cuda-sdk that is selected, or else matches the toolkit.
func (a *app) ensureSamples(ctx context.Context, activation *tools.Activation, cuda versions.Installation) (string, error) {
	if sdk, selected := activation.Using(tools.CUDASDK); selected {
		return sdk.Path, nil
	}
	spec := versions.Spec{Tool: tools.CUDASDK, Version: cuda.Version.Truncate(2)}
	if slices.ContainsFunc(vendorfile.Catalogue(), func(l vendorfile.Listed) bool { return l.Version == cuda.Version }) {
		if _, found, _ := a.Find(spec, nil); !found {
			spec.Version = cuda.Version // That very installer may be in the cache.
		}
	}
	if _, err := a.ensure(ctx, install.Order{Selection: versions.Selection{}.With(spec)}); err != nil {
		return "", err
	}
	sdk, err := a.Require(versions.Selection{}.With(spec), spec.Tool)
	return sdk.Path, err
}

// copySamples makes the copy a project of its own. A picked gcc is pinned there, because the makefiles call g++ themselves.
func (a *app) copySamples(ctx context.Context, activation *tools.Activation, choice samples.Choice, dir string) error {
	var specs []versions.Spec
	for _, active := range activation.Active {
		if active.Tool == tools.CUDA || active.Tool == tools.GCC || tools.Named(active.Tool).OpenCL {
			specs = append(specs, versions.Spec{Tool: active.Tool, Version: active.Version})
		}
	}
	env, _, err := a.Enter(activation.Selection.With(specs...))
	if err != nil {
		return err
	}
	if strings.ContainsAny(env["CUDA_HOME"], " \t") {
		a.ui.Warn(fault.WithHint(errors.New("the toolkit's path has a space, which NVIDIA's makefiles do not quote"), "set CUENV_ROOT to a path without one"))
	}
	defaults := samples.Defaults{Toolkit: env["CUDA_HOME"]}
	if _, paired := activation.Using(tools.GCC); paired {
		defaults.Compilers = filepath.Dir(env["CXX"])
	}
	if err := choice.Copy(dir, defaults); err != nil {
		return err
	}
	if _, err := versions.Record(filepath.Join(dir, versions.ProjectFile), tools.Names(), specs, versions.Options{}); err != nil {
		return err
	}
	return samples.BuildHelpers(ctx, dir, choice.Dir, env, a.ui.Say)
}
