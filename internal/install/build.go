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
func (in Installer) build(ctx context.Context, order Order, j *job, stage string) error {
	j.staged = filepath.Join(stage, j.Tool+"-"+filepath.Base(in.final(j)))
	if err := os.MkdirAll(stage, 0o777); err != nil {
		return err
	}
	var fetched []receipt.Package
	if j.Fetch != nil {
		var err error
		if fetched, err = j.Fetch(ctx, j.staged, in.final(j)); err != nil {
			return fmt.Errorf("cannot install %s: %w", j, err)
		}
	}
	if err := in.checkFetched(order, j, fetched); err != nil {
		return err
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
	pending[slices.IndexFunc(pending, func(i versions.Installation) bool { return j.at(i.Path) == i })] = j.at(j.staged)
	size, err := in.dedupe(j.at(j.staged))
	if err != nil {
		return err
	}
	if j.base == nil || j.receipt.Size != 0 { // Having no size is what keeps an older tree from being pruned.
		j.receipt.Size = max(size, 1)
	}
	kept := slices.DeleteFunc(j.have, func(had receipt.Package) bool {
		return slices.ContainsFunc(fetched, func(p receipt.Package) bool { return p.Name == had.Name })
	})
	return receipt.Write(j.staged, j.receipt, slices.Concat(kept, fetched))
}

// final returns the job's place in the store.
func (in Installer) final(j *job) string { return in.Machine.Store.DirOf(j.at("")) }

// takeStock puts into the receipt what a tree that came in one piece turned out to hold.
func (j *job) takeStock() error {
	tool := tools.Named(j.Tool)
	if !j.Whole || tool.Components == nil {
		return nil
	}
	all := slices.Concat(tool.Components(versions.ProfileFull), j.required)
	lacking := tool.Lacks(j.at(j.staged), all)
	j.receipt.Whole = true
	j.receipt.Profile, j.receipt.Components = versions.ProfileFull, union(without(all, lacking))
	if missing := without(j.required, j.receipt.Components); len(missing) > 0 {
		return source.NoComponent("the installer", missing[0], j.receipt.Version)
	}
	return nil
}
