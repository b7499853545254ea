package cmd

import (
	"bufio"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/diagnose/explain"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/ui"
)

func (a *app) explainCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "explain [FILE]",
		Short: "Explain a build log, or what a program would do here",
		Long: `Given a build log, from a file or standard input, name the cause and the fix of
each error that cuenv recognises. Given a program or a shared library, show which
CUDA libraries it would load, and whether it holds code for this machine's GPUs.`,
		Example: `  make 2>&1 | cuenv explain
  cuenv explain build.log
  cuenv explain ./a.out`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error { return a.explain(ctx, append(args, "-")[0], asJSON) }),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return c
}

func (a *app) explain(ctx context.Context, path string, asJSON bool) error {
	input := a.stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return fault.WithHint(err, "name a build log, a program or a shared library")
		}
		defer f.Close()
		input = f
	} else if ui.IsTerminal(input) {
		return usage(fault.WithHint(errors.New("explain needs a file, or a log on standard input"), "try `make 2>&1 | cuenv explain`"))
	}
	buffered, facts := bufio.NewReader(input), explain.Gather(ctx, a.Workspace)
	if magic, _ := buffered.Peek(len(elf.ELFMAG)); string(magic) == elf.ELFMAG {
		if path == "-" {
			return usage(fault.WithHint(errors.New("standard input is a program"), "give its path instead"))
		}
		return a.explainProgram(path, facts, asJSON)
	}
	answers, err := explain.Log(fsutil.Decode(buffered), facts)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(a.stdout, answers)
	}
	for _, answer := range answers {
		fmt.Fprintf(a.stdout, "line %d: %s\n", answer.Line, answer.Text)
		a.printLabelled("  cause:", answer.Cause)
		a.printLabelled("  fix:", answer.Fix)
	}
	if len(answers) == 0 {
		a.ui.Say("nothing in this log is an error that cuenv recognises; `cuenv doctor` checks the machine itself")
	}
	return nil
}

func (a *app) explainProgram(path string, facts *explain.Facts, asJSON bool) error {
	report, err := explain.Program(path, facts)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(a.stdout, report)
	}
	for _, l := range report.Libraries {
		if l.Path == "" {
			a.printLabelled("needs", l.Name)
		} else {
			a.printLabelled("loads", fmt.Sprintf("%s from %s, through %s", l.Name, a.tilde(filepath.Dir(l.Path)), l.Through))
		}
		a.printLabelled("", l.Problem)
	}
	if len(report.Libraries) == 0 {
		a.printLabelled("loads", "no CUDA library at start-up; nvcc links the runtime statically by default")
	}
	a.printLabelled("holds", cmp.Or(strings.Join(report.Code, ", "), "no GPU code"))
	for _, v := range report.GPUs {
		a.printLabelled(map[bool]string{true: "runs", false: "fails"}[v.Runs], "on "+v.GPU+": "+v.Cause)
		a.printLabelled("  fix:", v.Fix)
	}
	if len(report.Code) > 0 && len(report.GPUs) == 0 {
		a.printLabelled("unknown", "there is no GPU of known compute capability here to compare it with")
	}
	return nil
}
