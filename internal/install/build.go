package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cuenv/internal/files"
	"cuenv/internal/receipt"
	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// build makes a job's whole tree inside stage.
func (in Installer) build(ctx context.Context, j *job, stage string) error {
	j.staged = filepath.Join(stage, j.Tool+"-"+string(j.receipt.Version))
	if err := os.MkdirAll(stage, 0o777); err != nil {
		return err
	}
	var fetched []receipt.Package
	if j.Fetch != nil {
		var err error
		if fetched, err = j.Fetch(ctx, j.staged, in.Machine.Store.Dir(j.Tool, j.receipt.Version)); err != nil {
			return fmt.Errorf("cannot install %s: %w", j, err)
		}
	}
	if j.base != nil {
		// The installed tree is not touched, and keeps working until the two are exchanged.
		if err := files.LinkTree(j.staged, j.base.Path); err != nil {
			return err
		}
	}
	if finish := tools.Named(j.Tool).Finish; finish != nil {
		if err := finish(j.at(j.staged)); err != nil {
			return err
		}
	}
	if err := j.takeStock(); err != nil {
		return err
	}
	pending := in.Machine.Pending
	pending[slices.IndexFunc(pending, func(i versions.Installation) bool {
		return i.Tool == j.Tool && i.Version == j.receipt.Version
	})] = j.at(j.staged)
	return receipt.Write(j.staged, j.receipt, slices.Concat(j.have, fetched))
}

// takeStock puts into the receipt what a tree that came in one piece turned out to hold.
func (j *job) takeStock() error {
	tool := tools.Named(j.Tool)
	if !j.Whole || tool.Components == nil {
		return nil
	}
	all := slices.Concat(tool.Components(versions.ProfileFull), j.required)
	lacking := tool.Lacks(j.at(j.staged), all)
	j.receipt.Whole = true
	j.receipt.Profile, j.receipt.Components = versions.ProfileFull, slices.Compact(slices.Sorted(slices.Values(without(all, lacking))))
	if missing := without(j.required, j.receipt.Components); len(missing) > 0 {
		return source.NoComponent("the installer", missing[0], j.receipt.Version)
	}
	return nil
}
