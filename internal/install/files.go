package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/receipt"
	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// fileSource is what receipts call a file that the user named.
const fileSource = "file"

// RunFiles installs what the user's own installers hold, and what that needs.
// Only their contents say what they are, so they are unpacked before anything is planned.
func (in Installer) RunFiles(ctx context.Context, paths []string) (Outcome, error) {
	in.Tidy()
	return in.transact(ctx, func(t *transaction) error {
		trees, err := in.unpackFiles(ctx, paths, t.stage)
		if err != nil {
			return err
		}
		for _, tree := range trees {
			if err := in.take(ctx, t, tree); err != nil {
				return err
			}
		}
		for _, j := range slices.Backward(slices.Clone(t.jobs)) {
			selection := t.selectionFor(j)
			pending := slices.Clone(in.Machine.Pending)
			err := in.fill(ctx, t, Order{Selection: selection})
			if err == nil {
				err = in.try(ctx, selection, t, j.Tool)
			} else { // Whoever installs from a file may have no network, so the toolkit stays without its gcc.
				in.Machine.Pending = pending
				err = errors.Join(err, fault.WithHint(fmt.Errorf("%s is installed, but has no gcc yet", j), "install one from an archive, or adopt one with `cuenv link PATH`"))
			}
			t.trial = errors.Join(t.trial, err)
		}
		return nil
	})
}

// selectionFor selects a job's tree and, for a library, a toolkit that came with it.
func (t *transaction) selectionFor(j *job) versions.Selection {
	selection := versions.Selection{}.With(versions.Spec{Tool: j.Tool, Version: j.receipt.Version})
	for _, other := range t.jobs {
		if other.Tool == tools.CUDA && j.receipt.ForCUDA != "" && other.receipt.Version.Matches(j.receipt.ForCUDA) {
			return selection.With(versions.Spec{Tool: other.Tool, Version: other.receipt.Version})
		}
	}
	if j.receipt.ForCUDA != "" {
		return versions.Selection{} // There is nothing to try it with.
	}
	return selection
}

// unpackFiles returns the trees in the files, additions last.
func (in Installer) unpackFiles(ctx context.Context, paths []string, stage string) (trees []source.Unpacked, err error) {
	for n, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if err := checkSpace(stage, info.Size()); err != nil {
			return nil, err
		}
		in.UI.Say("unpacking %s (%s) ...", filepath.Base(path), ui.Size(info.Size()))
		found, err := in.Import(ctx, path, filepath.Join(stage, "file-"+strconv.Itoa(n)))
		if err != nil {
			return nil, fmt.Errorf("cannot install %s: %w", path, err)
		}
		trees = append(trees, found...)
	}
	var wholes, additions []source.Unpacked
	for _, tree := range trees {
		if tree.Adds {
			additions = append(additions, tree)
		} else {
			wholes = append(wholes, tree)
		}
	}
	return append(wholes, additions...), nil
}

// take makes a job of an unpacked tree.
func (in Installer) take(ctx context.Context, t *transaction, tree source.Unpacked) error {
	j := &job{Plan: tree.Plan, receipt: receipt.Receipt{Tool: tree.Tool, Version: tree.Version, Source: fileSource, Platform: in.Machine.Host.Platform()}}
	if j.Tool = tree.Tool; tree.Receipt != nil {
		j.receipt = *tree.Receipt
	}
	if tree.Adds {
		return in.takeAddition(ctx, t, j)
	}
	if t.jobFor(j.at("")) != nil || files.Exists(in.final(j)) && !j.enlarges(j.at(in.final(j))) {
		in.UI.Say("%s is installed already; to replace it, uninstall it first", j)
		return nil
	}
	in.UI.Say("  %s comes under %s", j, j.Licence)
	if tree.Terms != "" && !in.Accept(ctx, tree.Terms) {
		return fault.WithHint(fmt.Errorf("the licence of %s was not accepted", j), "answer y on a terminal, or pass --yes")
	}
	in.Machine.Pending = append(in.Machine.Pending, j.at(""))
	t.jobs = append(t.jobs, j)
	return in.build(ctx, Order{}, j, t.stage)
}
