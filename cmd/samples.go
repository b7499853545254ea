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
	"cuenv/internal/installer"
	"cuenv/internal/samples"
	"cuenv/internal/shquote"
	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) samplesCommand() *cobra.Command {
	var list bool
	c := &cobra.Command{
		Use:   "samples [NAME] [DIR]",
		Short: "Copy out NVIDIA's samples for the selected toolkit, ready to build",
		Long: `Copy out NVIDIA's samples for the selected toolkit, installing them first if
need be. With no NAME, or the name "all", every sample is copied. DIR must be
new or empty; by default it is ./NAME, or ./cuda-samples.`,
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
	ctx, stop := interruptible(ctx)
	defer stop()
	activation, sdk, err := a.ensureSamples(ctx)
	if err != nil {
		return err
	}
	all, err := samples.List(sdk)
	if err != nil || listOnly {
		for _, sample := range all {
			fmt.Fprintln(a.stdout, filepath.Base(sample))
		}
		return err
	}
	chosen, leaveOut := ".", []string(nil)
	if name != "" {
		if chosen, err = samples.Find(all, name); err != nil {
			return err
		}
		leaveOut = slices.DeleteFunc(all, func(sample string) bool { return sample == chosen })
	}
	if err := a.copySamples(ctx, activation, sdk, dir, leaveOut); err != nil {
		return err
	}
	build := "cmake -B build && make -C build"
	if samples.UsesMake(filepath.Join(dir, chosen)) {
		build = "make"
	}
	a.ui.Say("ready: cd %s && %s", shquote.Quote(filepath.Join(dir, chosen)), build)
	return nil
}

// ensureSamples returns what is active here, and the SDK that is selected or else matches the toolkit.
func (a *app) ensureSamples(ctx context.Context) (*tools.Activation, string, error) {
	_, activation, err := a.enter(nil)
	if err != nil {
		return nil, "", err
	}
	cuda, selected := activation.Using(tools.CUDA)
	if !selected {
		return nil, "", fault.WithHint(errors.New("samples are made for one toolkit, and none is selected here"), "run `cuenv use VERSION` first")
	}
	if sdk, selected := activation.Using(tools.CUDASDK); selected {
		return activation, sdk.Path, nil
	}
	spec := versions.Spec{Tool: tools.CUDASDK, Version: cuda.Version.Truncate(2)}
	if slices.ContainsFunc(installer.Catalogue(), func(l installer.Listed) bool { return l.Version == cuda.Version }) {
		if _, found, _ := a.Find(spec, nil); !found {
			spec.Version = cuda.Version // That very installer may be in the cache.
		}
	}
	if _, err := a.ensure(ctx, install.Order{Selection: versions.Selection{}.With(spec)}); err != nil {
		return nil, "", err
	}
	sdk, err := a.Require(versions.Selection{}.With(spec), spec.Tool)
	return activation, sdk.Path, err
}

// copySamples makes the copy a project of its own. A picked gcc is pinned there, because the makefiles call g++ themselves.
func (a *app) copySamples(ctx context.Context, activation *tools.Activation, sdk, dir string, leaveOut []string) error {
	var specs []versions.Spec
	for _, active := range activation.Active {
		if active.Tool == tools.CUDA || active.Tool == tools.GCC {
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
	if err := samples.Copy(sdk, dir, leaveOut, env["CUDA_HOME"]); err != nil {
		return err
	}
	if _, err := versions.Record(filepath.Join(dir, versions.ProjectFile), tools.Names(), specs, versions.Options{}); err != nil {
		return err
	}
	return samples.BuildHelpers(ctx, dir, env, a.ui.Say)
}
