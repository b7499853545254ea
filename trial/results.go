package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// row holds an outcome for each of trials.
type row struct {
	cuda, gcc versions.Version
	outcomes  []outcome
}

func (r row) String() string {
	text := string(r.cuda + "\t" + r.gcc)
	for _, o := range r.outcomes {
		text += "\t" + string(o)
	}
	return text
}

func load(path string) (rows []row, err error) {
	data, err := os.ReadFile(path)
	if fsutil.Absent(err) {
		return nil, nil
	}
	_, body, _ := strings.Cut(string(data), "\n")
	for line := range strings.Lines(body) {
		fields := strings.Fields(line)
		if len(fields) != 2+len(trials) {
			return nil, fmt.Errorf("%s has rows for other trials than today's; remove it", path)
		}
		r := row{cuda: versions.Version(fields[0]), gcc: versions.Version(fields[1])}
		for _, field := range fields[2:] {
			r.outcomes = append(r.outcomes, outcome(field))
		}
		rows = append(rows, r)
	}
	return rows, err
}

func save(path string, rows []row) error {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(a.cuda.Compare(b.cuda), a.gcc.Compare(b.gcc)) })
	text := "cuda\tgcc"
	for _, t := range trials {
		text += "\t" + t.name
	}
	for _, r := range rows {
		text += "\n" + r.String()
	}
	return fsutil.Replace(path, []byte(text+"\n"), 0o666)
}
