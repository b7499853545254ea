package cmd

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) currentCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "current",
		Short: "Show what is in use here, and where each choice came from",
		Long: `Show what is in use here, and where each choice came from.
The status is 1 if a selected version is not installed.`,
		Example: `  cuenv current
  cuenv current --json`,
		Args: cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error { return a.current(asJSON) }),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return c
}

type currentEntry struct {
	Tool      string           `json:"tool"`
	Wanted    versions.Version `json:"wanted"`
	Origin    versions.Origin  `json:"origin"`
	SetBy     string           `json:"set_by,omitempty"`
	Version   versions.Version `json:"version,omitempty"`
	Kind      versions.Kind    `json:"kind,omitempty"`
	Path      string           `json:"path,omitempty"`
	PickedFor string           `json:"picked_for,omitempty"`
	LockedBy  string           `json:"locked_by,omitempty"`
}

func (a *app) current(asJSON bool) error {
	here, err := a.Select()
	if err != nil {
		return err
	}
	activation := a.Activate(here)
	var entries []currentEntry
	var rows [][]string
	for _, choice := range here.Choices {
		if (tools.Named(choice.Tool).Optional || a.PassesOver(choice.Tool)) && choice.Origin == versions.FromSystem {
			continue
		}
		active, _ := activation.Using(choice.Tool)
		entry := currentEntry{choice.Tool, choice.Version, choice.Origin, choice.SetBy, active.Version, active.Kind, active.Path, active.PickedFor, ""}
		if locked := here.LockedVersion(choice.Tool); locked != "" && (active.Version == locked || active.Version == "" && choice.Version != versions.System) {
			entry.LockedBy = here.LockFile
		}
		entries, rows = append(entries, entry), append(rows, a.currentRow(entry))
	}
	if asJSON {
		err = printJSON(a.stdout, entries)
	} else {
		err = printTable(a.stdout, rows)
	}
	a.showNotices(activation)
	return errors.Join(err, activation.Err())
}

func (a *app) currentRow(e currentEntry) []string {
	why := "set by " + a.tilde(e.SetBy)
	switch {
	case e.PickedFor != "":
		why = "picked for " + e.PickedFor
	case e.Origin == versions.FromSystem:
		why = "nothing selected"
	case e.Origin == versions.FromGlobal:
		why = "the global choice"
	}
	if e.LockedBy != "" {
		why += ", locked"
	}
	if e.Version == "" && e.Wanted != versions.System {
		why += ", not installed"
	}
	return []string{e.Tool, string(cmp.Or(e.Version, e.Wanted)), why}
}

func (a *app) showNotices(activation *tools.Activation) {
	for _, notice := range activation.Notices {
		a.ui.Warn(notice)
	}
}
