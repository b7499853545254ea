package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

type verifyOptions struct{ repair, json bool }

func (a *app) verifyCommand() *cobra.Command {
	var o verifyOptions
	c := &cobra.Command{
		Use:   "verify [SPEC...]",
		Short: "Check installed files against their checksums, and restore them",
		Long: `Check every file of the installed versions against the checksum that was recorded
when it was installed. With no SPEC, check your whole store. The status is 1 if
something is damaged. Files that you have added are listed, and never removed.`,
		Example: `  cuenv verify
  cuenv verify 12.4 --repair     fetch its packages again, and restore what differs`,
		ValidArgsFunction: a.completeSpecs(false),
		RunE:              a.run(func(ctx context.Context, args []string) error { return a.verify(ctx, args, o) }),
	}
	c.Flags().BoolVar(&o.repair, "repair", false, "restore the files that are missing or changed")
	c.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return c
}

type verifiedEntry struct {
	versions.Installation
	store.Report
	Repaired bool `json:"repaired,omitempty"`
}

func (a *app) verify(ctx context.Context, args []string, o verifyOptions) error {
	specs, err := parseSpecs(args, true)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	trees, err := a.treesToVerify(specs)
	if err != nil {
		return err
	}
	var failures []error
	if len(specs) == 0 {
		failures = a.verifyRecords(o.repair)
	}
	entries := []verifiedEntry{}
	for _, i := range trees {
		e, err := a.verifyTree(ctx, i, o.repair)
		if ctx.Err() != nil {
			return interruptedError{}
		}
		if entries, failures = append(entries, e), append(failures, err); !o.json && (err == nil || !e.Sound()) {
			a.printVerified(e)
		}
	}
	if o.json {
		failures = append(failures, printJSON(a.stdout, entries))
	} else if len(trees) == 0 {
		a.ui.Say("nothing is installed")
	}
	return errors.Join(failures...)
}

// treesToVerify takes trees of shared stores only if a spec names them.
func (a *app) treesToVerify(specs []versions.Spec) (trees []versions.Installation, err error) {
	all := len(specs) == 0
	for _, tool := range tools.Names() {
		if all {
			specs = append(specs, versions.Spec{Tool: tool, Version: versions.Latest})
		}
	}
	for _, spec := range specs {
		stored, err := a.Stored(spec)
		if all {
			stored, err = a.Store.List(spec.Tool, spec.Version)
		}
		if err != nil {
			return nil, err
		}
		stored = slices.DeleteFunc(stored, func(i versions.Installation) bool { return i.Kind != versions.Installed })
		if len(stored) == 0 && !all {
			return nil, fault.WithHint(fmt.Errorf("cuenv has installed no %s %s", spec.Tool, spec.Version), "`cuenv list` shows what is installed; linked and found versions have no checksums")
		}
		trees = append(trees, slices.DeleteFunc(stored, func(i versions.Installation) bool { return slices.Contains(trees, i) })...)
	}
	return trees, nil
}

func (a *app) verifyTree(ctx context.Context, i versions.Installation, repair bool) (e verifiedEntry, err error) {
	e.Installation = i
	if !i.Shared && !store.Owns(a.Store, i) {
		return e, store.NotOwned(i)
	}
	if e.Report, err = store.Verify(ctx, i, tools.Expected(i), store.ByChecksum); err != nil || e.Sound() {
		return e, err
	}
	if !repair || i.Shared {
		return e, fault.WithHint(fmt.Errorf("%s is damaged", tools.Label(i)), "%s", tools.RepairHint(i))
	}
	installer, err := a.installer()
	if err == nil {
		err = installer.Repair(ctx, i, store.ByChecksum)
	}
	e.Repaired = err == nil
	return e, err
}

// verifyRecords looks for records of links and projects that cannot be read. Nothing can restore those, so repairing removes them.
func (a *app) verifyRecords(repair bool) (failures []error) {
	_, damaged, err := store.Projects(a.Store)
	failures = append(failures, err)
	for _, tool := range tools.Names() {
		stored, _ := a.Store.List(tool, versions.Latest) // Listing the trees has already reported any error.
		for _, i := range stored {
			if i.Kind == versions.Linked && i.Path == "" {
				damaged = append(damaged, filepath.Join(a.Store.Root, "links", tool, string(i.Version)+".json"))
			}
		}
	}
	for _, path := range damaged {
		if !repair {
			failures = append(failures, fault.WithHint(fmt.Errorf("%s is damaged", path), "`cuenv verify --repair` removes it"))
		} else if err := os.Remove(path); err != nil {
			failures = append(failures, err)
		} else {
			a.ui.Say("removed the damaged %s", a.tilde(path))
		}
	}
	return failures
}

// shownFiles bounds the list for one tree, since a purge takes thousands.
const shownFiles = 10

func (a *app) printVerified(e verifiedEntry) {
	verdict := fmt.Sprintf("all %d files are as installed", e.Files)
	switch {
	case e.Repaired:
		verdict = "repaired"
	case !e.Sound():
		verdict = "damaged"
	case !e.Hashed:
		verdict = "has its programs and its size; it was installed without checksums, so an edit would not show until it is reinstalled"
	}
	fmt.Fprintf(a.stdout, "%s: %s\n", tools.Label(e.Installation), verdict)
	var lines []string
	if e.LostBytes > 0 {
		lines = append(lines, fmt.Sprintf("%-10s %s; it was installed without checksums", "lost", ui.Size(e.LostBytes)))
	}
	for _, d := range e.Damage {
		lines = append(lines, fmt.Sprintf("%-10s %s", d.Flaw, d.Path))
	}
	for _, name := range e.Added {
		lines = append(lines, fmt.Sprintf("%-10s %s", "added", name))
	}
	if len(lines) > shownFiles {
		lines = append(lines[:shownFiles], fmt.Sprintf("and %d more, which --json lists", len(lines)-shownFiles))
	}
	for _, line := range lines {
		fmt.Fprintln(a.stdout, " ", line)
	}
}
