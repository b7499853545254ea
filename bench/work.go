package main

import (
	"fmt"
	"strings"
	"time"
)

// shell holds the statements for driving one shell's hooks with no terminal.
type shell struct {
	name, cuenv, direnv string
	prompt              string // runs what the shell runs before a prompt
	loop                string // a format that takes a count and a body
}

const posixLoop = "i=0; while ((i++ < %d)); do %s; done"

var shells = []shell{
	{"bash", `eval "$(cuenv init bash)"`, `eval "$(direnv hook bash)"`, `eval "$PROMPT_COMMAND"`, posixLoop},
	{"zsh", `eval "$(cuenv init zsh)"`, `eval "$(direnv hook zsh)"`, `for f in $precmd_functions; do $f; done`, posixLoop},
	{"fish", "cuenv init fish | source", "direnv hook fish | source", "emit fish_prompt", "for i in (seq %d); %s; end"},
}

// work is typed in project a, with PROMPT for each prompt. It ends where it began.
type work struct {
	name, body   string
	target       float64
	ours, theirs int // repeats, so that each sample takes a few tenths of a second
}

// unseen makes each call one that cuenv has no remembered answer for.
const unseen = "CUENV_BENCH=$i-SAMPLE"

var works = []work{
	{"idle prompt", "PROMPT", 1.0 / 20, 2000, 50},
	{"cd in a project", "cd src; PROMPT; cd ..; PROMPT", 1.0 / 20, 600, 20},
	{"switch", "cd ../b; PROMPT; cd ../a; PROMPT", 1.0 / 8, 40, 4},
	{"switch, first time", "export " + unseen + "; cd ../b; PROMPT; cd ../a; PROMPT", 1.0 / 8, 40, 4},
}

func (w world) hookComparisons() []comparison {
	var list []comparison
	for _, s := range shells {
		for _, k := range works {
			list = append(list, comparison{
				name: s.name + ", " + k.name, yardstick: "direnv", target: k.target,
				ours:   func() (time.Duration, error) { return w.hookCost(s, s.cuenv, k, k.ours) },
				theirs: func() (time.Duration, error) { return w.hookCost(s, s.direnv, k, k.theirs) },
			})
		}
	}
	return list
}

// hookCost returns what a hook adds to each prompt of the work: start-up, and the same work with no hook, are taken off.
func (w world) hookCost(s shell, hook string, k work, repeats int) (time.Duration, error) {
	var total time.Duration
	for _, run := range []struct {
		hook          string
		repeats, sign int
	}{{hook, repeats, 1}, {hook, 0, -1}, {"", repeats, -1}, {"", 0, 1}} {
		script := run.hook + "\ncd a; PROMPT\n" + fmt.Sprintf(s.loop, run.repeats, k.body)
		if run.hook != "" { // A hook that did nothing would be very fast.
			script += "\ncd ../b; PROMPT; nvcc --version | grep -q 'release 13.0' && test -n \"$CUDA_HOME\""
		}
		took, err := w.time(s.name, "-c", strings.ReplaceAll(script, "PROMPT", s.prompt))
		if err != nil {
			return 0, err
		}
		total += time.Duration(run.sign) * took
	}
	return total / time.Duration(repeats*strings.Count(k.body, "PROMPT")), nil
}

func (w world) shimComparisons() []comparison {
	const calls = 200
	// The target's loader searches LD_LIBRARY_PATH, which any shim has to set.
	const smallest = "LD_LIBRARY_PATH=$lib ~/smallest"
	each := func(program string) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			took, err := w.time("bash", "-ec", "cd a; lib=$(echo ~/.local/share/cuenv/versions/cuda/12.4*/lib64); "+fmt.Sprintf(posixLoop, calls, program))
			return took / calls, err
		}
	}
	return []comparison{
		{name: "shim", yardstick: "smallest Go exec", target: 1.3, ours: each("~/bin/nvprune"), theirs: each(smallest)},
		{name: "shim, first time", yardstick: "smallest Go exec", target: 1.3, ours: each(unseen + " ~/bin/nvprune"), theirs: each(unseen + " " + smallest)},
	}
}

func (w world) doctorComparison() comparison {
	inProject := func(script string) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			return w.time("sh", "-ec", "cd a; echo '__global__ void k() {}' >empty.cu; cuenv exec -- "+script)
		}
	}
	return comparison{name: "doctor --no-compile", yardstick: "nvcc, empty kernel", target: 1,
		ours: inProject("cuenv doctor --no-compile"), theirs: inProject("nvcc -c empty.cu")}
}
