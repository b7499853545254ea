package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// isFileArgument goes by the argument's form first, so that a file named 12.4 cannot stand in for the version.
func isFileArgument(arg string) bool {
	_, err := versions.ParseSpec(arg, tools.Names())
	return err != nil && (strings.ContainsAny(arg, `/\`) || fsutil.Exists(arg) || slices.Contains([]string{".run", ".deb", ".sh", ".bz2", ".xz", ".gz", ".zst", ".bundle", ".tgz", ".tar", ".zip", ".exe", ".msi"}, filepath.Ext(arg)))
}

func (a *app) installFiles(ctx context.Context, paths []string) error {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case !isFileArgument(path):
			return usage(fault.WithHint(errors.New("files and versions cannot be mixed"), "install them in two commands"))
		case err != nil:
			return fault.WithHint(fmt.Errorf("cannot install %s: %w", path, errors.Unwrap(err)), "check the path")
		case info.IsDir():
			return fault.WithHint(fmt.Errorf("%s is a directory", path), "to adopt a toolkit that is unpacked, run `cuenv link`")
		}
	}
	installer, err := a.installer()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	outcome, err := installer.RunFiles(ctx, paths)
	if err != nil {
		return err
	}
	a.syncShims(nil, nil)
	a.reportChanged(outcome)
	return outcome.Trial
}
