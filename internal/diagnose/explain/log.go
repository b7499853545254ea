// Package explain says what a failed build or a built program means on this machine.
package explain

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

//go:embed rules.toml
var rulesText string

type rule struct {
	Texts      []string
	Pattern    string
	Cause, Fix []string
	Final      bool

	pattern *regexp.Regexp
}

func loadRules() ([]rule, error) {
	var table struct{ Rule []rule }
	_, err := toml.Decode(rulesText, &table)
	for i := range table.Rule {
		table.Rule[i].pattern = regexp.MustCompile(table.Rule[i].Pattern)
	}
	return table.Rule, err
}

// Answer explains one kind of error, at the first line that shows it.
type Answer struct {
	Line  int    `json:"line"`
	Text  string `json:"text"`
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

const (
	// pieceSize is how much of a line is looked at together.
	pieceSize  = 64 << 10
	maxAnswers = 50
	maxQuoted  = 200
)

// Log streams a build log, and explains each error that it recognises once.
func Log(r io.Reader, facts *Facts) ([]Answer, error) {
	rules, err := loadRules()
	if err != nil {
		return nil, err
	}
	answers := []Answer{}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	lines := bufio.NewReaderSize(r, pieceSize)
	for number := 1; len(answers) < maxAnswers; {
		line, err := lines.ReadSlice('\n')
		if bytes.IndexByte(line, '\x1b') >= 0 {
			line = colour.ReplaceAll(line, nil)
		}
		for _, rule := range rules {
			a, applies := rule.apply(line, facts)
			if applies && !slices.ContainsFunc(answers, func(earlier Answer) bool { return earlier.Cause == a.Cause }) {
				a.Line = number
				answers = append(answers, a)
			}
			if applies && rule.Final {
				break
			}
		}
		switch {
		case err == nil:
			number++
		case errors.Is(err, io.EOF):
			return answers, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return answers, err
		}
	}
	return answers, nil
}

func (r rule) apply(raw []byte, facts *Facts) (Answer, bool) {
	if !slices.ContainsFunc(r.Texts, func(text string) bool { return bytes.Contains(raw, []byte(text)) }) {
		return Answer{}, false
	}
	line := strings.TrimSpace(string(raw))
	match := r.pattern.FindStringSubmatch(line)
	if match == nil {
		return Answer{}, false
	}
	group := func(name string) string {
		if i := r.pattern.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	firstKnown := func(templates []string) string {
		for _, template := range templates {
			known := true
			text := os.Expand(template, func(name string) string {
				value := cmp.Or(group(name), facts.lookUp(name, group))
				known = known && value != ""
				return value
			})
			if known {
				return text
			}
		}
		return ""
	}
	a := Answer{Text: fmt.Sprintf("%.*s", maxQuoted, line), Cause: firstKnown(r.Cause), Fix: firstKnown(r.Fix)}
	return a, a.Cause != ""
}

// Advice returns the cause and the fix of the first error that it recognises in a build's output, or "".
func (f *Facts) Advice(output string) string {
	if answers, _ := Log(strings.NewReader(output), f); len(answers) > 0 {
		return answers[0].Cause + "; " + answers[0].Fix
	}
	return ""
}
