package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "link PATH",
		Short: "Adopt a toolkit or a gcc that is already on disk",
		Long: `Adopt a toolkit or a gcc that is already on disk, so that it can be selected by
its version. cuenv never changes or deletes it; uninstall only forgets it.`,
		Example: `  cuenv link /sw/apps/cuda/11.8
  cuenv link /opt/gcc-9/bin/gcc`,
		Args: cobra.ExactArgs(1),
		RunE: a.run(a.link),
	}
}

func (a *app) link(ctx context.Context, args []string) error {
	i, err := a.adopt(ctx, args[0])
	if err != nil {
		return err
	}
	if err := errors.Join(a.Store.Link(i), a.Store.Touch()); err != nil {
		return err
	}
	a.syncShims(nil, nil)
	spec := versions.Spec{Tool: i.Tool, Version: i.Version}
	best, _, err := a.Find(spec, nil)
	if err == nil && best.Path != i.Path {
		a.ui.Say("linked %s at %s, but %s at %s goes before it", i, a.tilde(i.Path), best, a.tilde(best.Path))
	} else {
		a.ui.Say("linked %s at %s; select it with `cuenv use %s`", i, a.tilde(i.Path), spec)
	}
	return err
}

func (a *app) adopt(ctx context.Context, arg string) (versions.Installation, error) {
	path, err := filepath.Abs(arg)
	if err != nil {
		return versions.Installation{}, err
	}
	const advice = "give a toolkit's directory, the one that holds bin/nvcc, or a gcc program"
	if _, err := os.Stat(path); err != nil {
		return versions.Installation{}, fault.WithHint(fmt.Errorf("cannot link %s: %w", path, errors.Unwrap(err)), advice)
	}
	if _, ours := fsutil.Below(fsutil.Real(a.Store.Root), fsutil.Real(path)); ours {
		return versions.Installation{}, fault.WithHint(fmt.Errorf("%s is in cuenv's own store", path), "select it with `cuenv use`")
	}
	for _, tool := range tools.All() {
		if tool.Adopt == nil {
			continue
		}
		i, recognised, err := tool.Adopt(ctx, a.Machine, path)
		if err == nil && strings.ContainsRune(i.Path, filepath.ListSeparator) {
			err = fault.WithHint(fmt.Errorf("%s holds %q, which PATH cannot carry", i.Path, filepath.ListSeparator), "move it to another directory")
		}
		if recognised {
			return i, err
		}
	}
	return versions.Installation{}, fault.WithHint(fmt.Errorf("%s is neither a toolkit nor a gcc", path), advice)
}
