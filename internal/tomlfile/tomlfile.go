// Package tomlfile reads and edits the flat TOML files that people write by
// hand, keeping their comments and naming the line of each mistake.
package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"cuenv/internal/fault"
)

// Entry is one key with its value.
type Entry struct {
	Key   string // in lower case
	Line  int
	value any
}

// Text returns a single value as it was typed.
func (e Entry) Text() (string, error) {
	switch v := e.value.(type) {
	case string:
		return v, nil
	case bool:
		return strconv.FormatBool(v), nil
	}
	return "", fault.WithHint(fmt.Errorf("%s must be one value in quotes", e.Key), `write %s = "..."`, e.Key)
}

// List returns a list of strings or numbers, as text. One string counts as a list of one.
func (e Entry) List() ([]string, error) {
	items, isList := e.value.([]any)
	if !isList {
		items = []any{e.value}
	}
	list := make([]string, len(items))
	for i, item := range items {
		switch item := item.(type) {
		case string:
			list[i] = item
		case int64:
			list[i] = strconv.FormatInt(item, 10)
		case float64: // Only a compute capability is written so.
			if list[i] = strconv.FormatFloat(item, 'f', -1, 64); !strings.Contains(list[i], ".") {
				list[i] += ".0"
			}
		default:
			return nil, fault.WithHint(fmt.Errorf("%s must be a list of names in quotes", e.Key), `write %s = ["...", "..."]`, e.Key)
		}
	}
	return list, nil
}

// Parse calls visit for each entry in order, and puts path and line before any error.
// A file may state its format; one past knownFormat is refused before anything is visited.
func Parse(path, text string, knownFormat int, visit func(Entry) error) error {
	if err := cmp.Or(refuseConflict(path, text), refuseNesting(path, text)); err != nil {
		return err
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = quoteBareValue(line)
	}
	var values map[string]any
	meta, err := toml.Decode(strings.Join(lines, "\n"), &values)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return fault.WithHint(fmt.Errorf("%s:%d: %s", path, syntax.Position.Line, syntax.Message),
			`correct that line; each has the form key = "value"`)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if stated, ok := values["format"].(string); ok {
		if n, err := strconv.Atoi(stated); err == nil && n > knownFormat {
			return fault.NewerFormat(path, n, knownFormat)
		}
	}
	seen := map[string]bool{}
	for _, key := range meta.Keys() {
		entry := Entry{Key: strings.ToLower(key[0]), Line: max(findLine(lines, key[0]), 0) + 1, value: values[key[0]]}
		switch {
		case seen[entry.Key]:
			err = fault.WithHint(fmt.Errorf("%s is set twice", entry.Key), "keep one of the two")
		case entry.Key != "format":
			err = visit(entry)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, entry.Line, err)
		}
		seen[entry.Key] = true
	}
	return nil
}

// Tidy undoes what editors and web pages do to a line, and TOML forbids: a lone carriage
// return for its end, and no-break spaces. What stands in quotes stays as it is.
func Tidy(text string) string {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		start, end := strings.IndexAny(line, `"'`), strings.LastIndexAny(line, `"'`)
		if start < 0 {
			start, end = 0, 0
		}
		b.WriteString(strings.ReplaceAll(line[:start], "\u00a0", " ") + line[start:end] + strings.ReplaceAll(line[end:], "\u00a0", " "))
	}
	return b.String()
}

// quoteBareValue makes `cuda = 12.10` mean what was typed: TOML would read a
// float and drop the zero, and would reject 12.4.1 and system outright.
func quoteBareValue(line string) string {
	start, end := valueSpan(line)
	value := line[start:end]
	if value == "" || strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return line
	}
	return line[:start] + `"` + value + `"` + line[end:]
}

// valueSpan locates what stands between a line's "=" and its comment.
func valueSpan(line string) (start, end int) {
	code, _, _ := strings.Cut(line, "#")
	key, value, found := strings.Cut(code, "=")
	if !found {
		return 0, 0
	}
	start = len(key) + 1 + len(value) - len(strings.TrimLeft(value, " \t"))
	return start, start + len(strings.TrimSpace(value))
}

// findLine returns the index of the line that sets key or opens it as a table, or -1.
func findLine(lines []string, key string) int {
	for i, line := range lines {
		line = strings.TrimLeft(line, " \t[")
		if end := strings.IndexAny(line, "=.]#"); end > 0 && line[end] != '#' &&
			strings.EqualFold(strings.Trim(line[:end], " \t\"'"), key) {
			return i
		}
	}
	return -1
}
