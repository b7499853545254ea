// Command bench measures cuenv's hook, shims and installs beside their yardsticks in one run, and prints the ratios.
package main

import (
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

// comparison is one piece of work, done by cuenv and by a yardstick.
type comparison struct {
	name, yardstick string
	target          float64
	ours, theirs    func() (time.Duration, error)
}

const rounds = 5

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	home, err := os.MkdirTemp("", "cuenv-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	w, err := prepare(home)
	if err != nil {
		return err
	}
	memory, err := w.runfileMemory()
	if err != nil {
		return err
	}
	archives, stop, err := w.archiveComparison()
	if err != nil {
		return err
	}
	defer stop()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "work\tcuenv\tyardstick\t\tratio\ttarget\t")
	for _, c := range slices.Concat(w.hookComparisons(), w.shimComparisons(), []comparison{archives, w.doctorComparison()}) {
		ours, theirs, err := c.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		ratio, verdict := float64(ours)/float64(theirs), "met"
		if ratio > c.target {
			verdict = "MISSED"
		}
		fmt.Fprintf(table, "%s\t%.2f ms\t%.2f ms\t%s\t%.3f\t%.3f\t%s\n", c.name, ours.Seconds()*1e3, theirs.Seconds()*1e3, c.yardstick, ratio, c.target, verdict)
	}
	fmt.Fprintf(table, "\npeak memory for a nested 4 GB runfile, with no usable TMPDIR: %d MB (target: under 150)\n", memory/1e6)
	return table.Flush()
}

// measure takes turns between the two, so that a busy spell hits both, and returns the medians.
func (c comparison) measure() (ours, theirs time.Duration, err error) {
	var samples [2][]time.Duration
	for range rounds {
		for i, work := range []func() (time.Duration, error){c.ours, c.theirs} {
			sample, err := work()
			if err != nil {
				return 0, 0, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	slices.Sort(samples[0])
	slices.Sort(samples[1])
	return samples[0][rounds/2], samples[1][rounds/2], nil
}
