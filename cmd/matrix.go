package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// labelVariable tells a run of the matrix which pair it is, in a word fit for a directory's name.
const labelVariable = "CUENV_MATRIX_LABEL"

type matrixOptions struct {
	gcc     []string
	json    bool
	content contentFlags
}

func (a *app) matrixCommand() *cobra.Command {
	var o matrixOptions
	c := &cobra.Command{
		Use:   "matrix VERSION,... [--gcc VERSION,...] -- COMMAND [ARG...]",
		Short: "Run a command under several toolkits and compilers",
		Long: `Run a command under each toolkit, or each pair of a toolkit and a gcc, installing
what is missing. Pairs that nvcc rejects are skipped. $` + labelVariable + ` holds a
word such as cuda12.4-gcc11. The status is 1 if a run failed, or if none was made.`,
		Example: `  cuenv matrix 12.4,13.0 -- make clean test
  cuenv matrix 12.4,13.0 --gcc 11,13 -- sh -c 'cmake -B build/$` + labelVariable + `'`,
		Args: func(c *cobra.Command, args []string) error {
			if dash := c.ArgsLenAtDash(); dash < 1 || dash == len(args) {
				return errors.New("matrix needs versions, then a command after --, as in `cuenv matrix 12.4,13.0 -- make`")
			}
			return nil
		},
		ValidArgsFunction: orFiles(a.completeSpecs(true)),
	}
	c.RunE = a.run(func(ctx context.Context, args []string) error {
		return a.matrix(ctx, args[:c.ArgsLenAtDash()], args[c.ArgsLenAtDash():], o)
	})
	c.Flags().StringSliceVar(&o.gcc, "gcc", nil, "the compilers to pair each toolkit with")
	c.Flags().BoolVar(&o.json, "json", false, "print JSON, and the command's output on stderr")
	o.content.addTo(c)
	return c
}

type matrixResult string

const (
	passed  matrixResult = "passed"
	failed  matrixResult = "failed"
	skipped matrixResult = "skipped"
)

type matrixEntry struct {
	Label   string           `json:"label"`
	CUDA    versions.Version `json:"cuda"`
	GCC     versions.Version `json:"gcc"`
	Result  matrixResult     `json:"result"`
	Status  *int             `json:"status,omitempty"`
	Seconds float64          `json:"seconds,omitempty"`
	Reason  string           `json:"reason,omitempty"`
}

func (a *app) matrix(ctx context.Context, toolkits, command []string, o matrixOptions) error {
	pairs, err := matrixPairs(toolkits, o.gcc)
	if err != nil {
		return err
	}
	content, err := o.content.parse()
	if err != nil {
		return err
	}
	here, err := a.Select()
	if err != nil {
		return err
	}
	if here, err = withContent(here, content); err != nil {
		return err
	}
	ctx, done, err := a.beginInstall(ctx)
	if err != nil {
		return err
	}
	defer done()
	var entries []matrixEntry
	for _, pair := range pairs {
		entry := a.runPair(ctx, here, pair, command, o.json)
		if ctx.Err() != nil {
			return interruptedError{}
		}
		entries = append(entries, entry)
	}
	return a.reportMatrix(entries, o.json)
}

// matrixPairs returns each toolkit with each gcc, or alone if there is none.
func matrixPairs(toolkits, compilers []string) (pairs [][]versions.Spec, err error) {
	cudas, err := versionList(tools.CUDA, toolkits)
	if err != nil {
		return nil, err
	}
	gccs, err := versionList(tools.GCC, compilers)
	for _, cuda := range cudas {
		for _, gcc := range gccs {
			pairs = append(pairs, []versions.Spec{cuda, gcc})
		}
		if len(gccs) == 0 {
			pairs = append(pairs, []versions.Spec{cuda})
		}
	}
	return pairs, err
}

func versionList(tool string, args []string) (specs []versions.Spec, err error) {
	for _, word := range strings.FieldsFunc(strings.Join(args, ","), func(r rune) bool { return r == ',' }) {
		version, err := versions.ParseVersion(strings.TrimPrefix(strings.TrimSpace(word), tool+"@"))
		if err != nil {
			return nil, usage(err)
		}
		if spec := (versions.Spec{Tool: tool, Version: version}); !slices.Contains(specs, spec) {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

func (a *app) reportMatrix(entries []matrixEntry, asJSON bool) (err error) {
	counts := map[matrixResult]int{}
	rows := [][]string{nil, {"CUDA", "GCC", "RESULT", "TIME"}}
	for _, e := range entries {
		counts[e.Result]++
		took := "-"
		if e.Status != nil {
			took = fmt.Sprintf("%.1f s", e.Seconds)
		}
		rows = append(rows, []string{string(e.CUDA), string(e.GCC), string(e.Result), took, e.Reason})
	}
	if asJSON {
		err = printJSON(a.stdout, entries)
	} else {
		err = printTable(a.stdout, rows)
	}
	switch {
	case err == nil && counts[failed] > 0:
		return fmt.Errorf("%d of %d runs failed", counts[failed], counts[failed]+counts[passed])
	case err == nil && counts[passed] == 0:
		return fault.WithHint(errors.New("nothing ran: nvcc rejects every pair"), "name an older gcc with --gcc")
	}
	return err
}

// interruptedError is for a command that may have done a part of its work.
type interruptedError struct{}

func (interruptedError) Error() string { return "interrupted" }
func (interruptedError) Status() int   { return exitInterrupted }
