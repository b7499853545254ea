package cmd

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"cuenv/internal/fsutil"
)

// tilde shortens a path for people.
func (a *app) tilde(path string) string {
	for _, home := range []string{a.Config.Home, fsutil.Real(a.Config.Home)} {
		if rest, ok := fsutil.Below(home, path+string(filepath.Separator)); ok {
			return filepath.Join("~", rest)
		}
	}
	return path
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, row := range rows {
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\v"), "\v"))
	}
	return table.Flush()
}
