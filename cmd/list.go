package cmd

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/internal/store"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

type listOptions struct{ remote, json bool }

func (a *app) listCommand() *cobra.Command {
	var o listOptions
	c := &cobra.Command{
		Use:     "list [TOOL]",
		Aliases: []string{"ls"},
		Short:   "Show the versions on this machine, or those that can be installed",
		Example: `  cuenv list             installed, linked and found; * marks those in use
  cuenv list --remote
  cuenv list gcc --remote --json`,
		ValidArgs: tools.Names(),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: a.run(func(ctx context.Context, names []string) error {
			if len(names) == 0 {
				names = slices.DeleteFunc(tools.Names(), func(name string) bool {
					return o.remote && tools.Named(name).Optional || a.PassesOver(name)
				})
			}
			if o.remote {
				return a.listRemote(ctx, names, o.json)
			}
			return a.listLocal(names, o.json)
		}),
	}
	c.Flags().BoolVar(&o.remote, "remote", false, "show what can be installed")
	c.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return c
}

type localEntry struct {
	versions.Installation
	Active     bool             `json:"active"`
	Source     string           `json:"source,omitempty"`
	Profile    versions.Profile `json:"profile,omitempty"`
	Components []string         `json:"components,omitempty"`
	Size       int64            `json:"size,omitempty"`
}

func (a *app) listLocal(names []string, asJSON bool) error {
	here, err := a.Select()
	if err != nil {
		a.ui.Warn(err)
	}
	activation := a.Activate(here)
	entries := []localEntry{}
	for _, name := range names {
		all, err := a.All(versions.Spec{Tool: name, Version: versions.Latest})
		if err != nil {
			return err
		}
		active, _ := activation.Using(name)
		for _, i := range all {
			entries = append(entries, a.describe(i, i == active.Installation))
		}
	}
	if asJSON {
		return printJSON(a.stdout, entries)
	}
	var rows [][]string
	for _, e := range entries {
		mark, kind := "  ", string(e.Kind)
		if e.Active {
			mark = "* "
		}
		if e.Shared {
			kind = "shared"
		}
		if e.ForCUDA != "" {
			kind += ", for cuda " + string(e.ForCUDA)
		}
		size := ""
		if e.Size > 0 {
			size = ui.Size(e.Size)
		}
		if !fsutil.Exists(e.Path) {
			kind += ", gone"
		} else if e.Profile != "" {
			kind += ", " + string(e.Profile)
		}
		rows = append(rows, []string{mark + e.Tool, string(e.Version), kind, size, a.tilde(e.Path)})
	}
	if len(entries) == 0 || entries[0].Tool != names[0] {
		a.ui.Say("no %s is here yet; `cuenv list --remote` shows what can be installed", names[0])
	}
	return printTable(a.stdout, rows)
}

func (a *app) describe(i versions.Installation, active bool) localEntry {
	entry := localEntry{Installation: i, Active: active}
	if i.Kind == versions.Installed {
		r, err := store.ReadReceipt(i)
		if err != nil {
			a.ui.Warn(err)
		}
		entry.Source, entry.Profile, entry.Components = r.Source, r.Profile, r.Components
		if entry.Size = r.Size; r.Size == 0 {
			entry.Size = fsutil.Size(i.Path)
		}
	}
	return entry
}

type remoteEntry struct {
	Tool      string           `json:"tool"`
	Version   versions.Version `json:"version"`
	Source    string           `json:"source"`
	Installed bool             `json:"installed"`
	// Caveat says why it would not simply run here; CannotRun, that it would not at all.
	Caveat    string `json:"caveat,omitempty"`
	CannotRun bool   `json:"cannot_run,omitempty"`
}

func (a *app) listRemote(ctx context.Context, names []string, asJSON bool) error {
	entries := []remoteEntry{}
	for _, name := range names {
		remote, err := a.remoteVersions(ctx, name)
		if err != nil {
			return err
		}
		entries = append(entries, remote...)
	}
	if asJSON {
		return printJSON(a.stdout, entries)
	}
	var rows [][]string
	for _, e := range entries {
		var marks []string
		if e.Installed {
			marks = append(marks, "installed")
		}
		if e.CannotRun {
			marks = append(marks, "cannot run here: "+e.Caveat)
		} else if e.Caveat != "" {
			marks = append(marks, e.Caveat)
		}
		rows = append(rows, []string{e.Tool, string(e.Version), e.Source, strings.Join(marks, "; ")})
	}
	return printTable(a.stdout, rows)
}

// remoteVersions lists what can be installed, newest first, each from the source that would be used.
func (a *app) remoteVersions(ctx context.Context, tool string) ([]remoteEntry, error) {
	installer, err := a.installer()
	if err != nil {
		return nil, err
	}
	here, _ := a.Select() // Without it, the builds for every CUDA are listed.
	forCUDA := a.buildOf(tool, here)
	if forCUDA != "" {
		a.ui.Say("these have a build for cuda %s:", forCUDA)
	}
	offers, failures := installer.Offers(ctx, tool, forCUDA)
	if len(offers) == 0 {
		return nil, errors.Join(failures...)
	}
	for _, failure := range failures {
		a.ui.Warn(failure)
	}
	stored, err := a.Stored(versions.Spec{Tool: tool, Version: versions.Latest})
	if err != nil {
		return nil, err
	}
	var entries []remoteEntry
	for _, o := range offers {
		installed := slices.ContainsFunc(stored, func(i versions.Installation) bool {
			return i.Kind == versions.Installed && i.Version == o.Version && (forCUDA == "" || i.ForCUDA == forCUDA)
		})
		entry := remoteEntry{Tool: tool, Version: o.Version, Source: o.Source.Name(), Installed: installed}
		if tool == tools.CUDA {
			flaw := a.machineFit(ctx).Worst(o.Version)
			entry.Caveat, entry.CannotRun = flaw.Brief, flaw.Level == cuda.Cannot
		}
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(x, y remoteEntry) int { return y.Version.Compare(x.Version) })
	return slices.CompactFunc(entries, func(x, y remoteEntry) bool { return x.Version == y.Version }), nil
}
