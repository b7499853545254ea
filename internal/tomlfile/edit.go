package tomlfile

import (
	"strconv"
	"strings"
)

// Set returns text with key set to value. The rest, comments too, is unchanged.
func Set(text, key, value string) string {
	return rewrite(text, key, strconv.Quote(value), func(string) string { return strconv.Quote(value) })
}

// Add returns text with item added to the list under key.
func Add(text, key, item string) string {
	quoted := strconv.Quote(item)
	return rewrite(text, key, "["+quoted+"]", func(old string) string {
		inner, isList := strings.CutPrefix(old, "[")
		inner, closed := strings.CutSuffix(inner, "]")
		inner = strings.TrimRight(inner, ", \t")
		switch {
		case !isList:
			return "[" + strconv.Quote(strings.Trim(old, `"'`)) + ", " + quoted + "]"
		case !closed: // The list goes on over more lines, which stay as they are.
			return "[" + quoted + "," + old[1:]
		case inner == "":
			return "[" + quoted + "]"
		}
		return "[" + inner + ", " + quoted + "]"
	})
}

func rewrite(text, key, fresh string, change func(old string) string) string {
	lines := strings.Split(text, "\n")
	i := findLine(lines, key)
	if i < 0 {
		return AppendLine(text, key+" = "+fresh)
	}
	start, end := valueSpan(lines[i])
	lines[i] = lines[i][:start] + change(lines[i][start:end]) + lines[i][end:]
	return strings.Join(lines, "\n")
}

// AppendLine adds a last line, ended as the others are.
func AppendLine(text, line string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	return text + line + newline
}
