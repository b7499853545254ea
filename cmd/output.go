package cmd

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// printLabelled prints text, if there is any, in a column beside its label.
func printLabelled(w io.Writer, label, text string) {
	if text != "" {
		fmt.Fprintf(w, "%-8s %s\n", label, strings.ReplaceAll(text, "\n", "\n         "))
	}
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
