package tomlfile

import (
	"fmt"
	"strings"

	"cuenv/internal/fault"
)

// maxDepth bounds the nesting of keys, tables and lists. The parser's memory grows with the square of it.
const maxDepth = 16

// refuseNesting follows just enough of TOML to tell how deep each key and list lies, before anything is parsed.
func refuseNesting(path, text string) error {
	type level struct {
		depth   int
		isTable bool
	}
	var open []level
	table, depth, inKey, inHeader := 0, 1, true, false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"' || c == '\'':
			at = endOfString(text, at)
		case c == '#':
			comment, _, _ := strings.Cut(text[at:], "\n")
			at += len(comment) - 1
		case c == '\n' && len(open) == 0:
			depth, inKey, inHeader = table+1, true, false
		case c == '.' && inKey:
			depth++
		case c == '=':
			inKey = false
		case c == '[' && inKey && len(open) == 0:
			depth, inHeader = 1, true
		case c == ']' && inHeader:
			table = depth
		case c == '[' || c == '{':
			depth++
			open, inKey = append(open, level{depth, c == '{'}), c == '{'
		case c == ',' && len(open) > 0:
			depth, inKey = open[len(open)-1].depth, open[len(open)-1].isTable
		case (c == ']' || c == '}') && len(open) > 0:
			open, inKey = open[:len(open)-1], false
		}
		if depth > maxDepth {
			return fault.WithHint(fmt.Errorf("%s:%d: keys or tables are nested more than %d deep",
				path, 1+strings.Count(text[:at], "\n"), maxDepth),
				"no file of cuenv's is; check that it is the right file")
		}
	}
	return nil
}

// endOfString returns where the string that starts at start has its last byte.
func endOfString(text string, start int) int {
	quote := text[start : start+1]
	end := quote
	if strings.HasPrefix(text[start:], strings.Repeat(quote, 3)) {
		end = strings.Repeat(quote, 3)
	}
	for at := start + len(end); at < len(text); at++ {
		switch {
		case text[at] == '\\' && quote == `"`:
			at++
		case text[at] == '\n' && end == quote:
			return at - 1
		// A long string may end in quotes of its own.
		case strings.HasPrefix(text[at:], end) && (end == quote || !strings.HasPrefix(text[at+len(end):], quote)):
			return at + len(end) - 1
		}
	}
	return len(text) - 1
}
