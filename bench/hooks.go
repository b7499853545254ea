package main

import (
	"fmt"
	"strings"
	"time"
)

// shell holds the statements for driving one shell's hooks with no terminal.
type shell struct {
	name   string
	source string // a format that evaluates a command's output
	prompt string // runs what the shell runs before a prompt
	loop   string // a format that takes a count and a body
}

const (
	posixLoop   = "i=0; while ((i++ < %d)); do %s; done"
	posixSource = `eval "$(%s)"`
)

var (
	bash   = shell{"bash", posixSource, `eval "$PROMPT_COMMAND"`, posixLoop}
	shells = []shell{
		bash,
		{"zsh", posixSource, `for f in $precmd_functions; do $f; done`, posixLoop},
		{"fish", "%s | source", "emit fish_prompt", "for i in (seq %d); %s; end"},
	}
)

// peer is a program that switches environments. SHELL stands for the shell's name.
type peer struct {
	name, hook string
	// enter, for one that does not switch on cd, is a format that switches to a project.
	enter string
	// slowness divides the repeats, so that each sample takes a few tenths of a second.
	slowness int
}

var (
	ours       = peer{"cuenv", "cuenv init SHELL", "", 1}
	direnv     = peer{"direnv", "direnv hook SHELL", "", 20}
	mise       = peer{"mise", "mise activate SHELL", "", 40}
	lmod       = peer{"Lmod", "cat /usr/share/lmod/lmod/init/SHELL", "module load cuda/%s", 20}
	micromamba = peer{"micromamba", "micromamba shell hook -s SHELL", "micromamba activate ~/envs/%s", 20}
)

// work is typed in a directory of project a, with PROMPT for each prompt. It ends where it began.
type work struct {
	name, dir, body string
	target          float64
	repeats         int
	peers           []peer
}

// unseen makes each call one that cuenv has no remembered answer for.
const unseen = "CUENV_SHIM_DIR=$HOME/$i-SAMPLE"

const (
	deep         = "a/1/2/3/4/5/6/7/8/9/10"
	inAndOut     = "cd src; PROMPT; cd ..; PROMPT"
	thereAndBack = "GO_b; PROMPT; GO_a; PROMPT"
)

var (
	switching      = work{"switch", "a", thereAndBack, 1.0 / 8, 40, []peer{direnv, mise, lmod, micromamba}}
	switchingFresh = work{"switch, first time", "a", "export " + unseen + "; " + thereAndBack, 1.0 / 8, 40, []peer{direnv, micromamba}}
	works          = []work{
		{"idle prompt", "a", "PROMPT", 1.0 / 20, 1200, []peer{direnv, mise}},
		{"idle prompt, ten deep", deep, "PROMPT", 1.0 / 20, 1000, []peer{direnv}},
		{"cd in a project", "a", inAndOut, 1.0 / 20, 400, []peer{direnv}},
		{"cd, ten deep", deep, inAndOut, 1.0 / 20, 400, []peer{direnv}},
		switching, switchingFresh,
	}
)

func (s shell) load(p peer) string {
	return fmt.Sprintf(s.source, strings.ReplaceAll(p.hook, "SHELL", s.name))
}

func (w world) hookComparisons() (list []comparison) {
	for _, s := range shells {
		for _, k := range works {
			c := comparison{name: s.name + ", " + k.name, target: k.target}
			for _, p := range append([]peer{ours}, k.peers...) {
				c.sides = append(c.sides, w.hookSide(s, p, k))
			}
			list = append(list, c)
		}
		list = append(list, comparison{name: s.name + ", new shell", target: 1, rounds: 15,
			sides: []side{w.newShell(s, ours), w.newShell(s, direnv), w.newShell(s, mise)}})
	}
	return list
}

// inEffect fails unless the toolkit is switched to: a hook that did nothing would be very fast.
func inEffect(release string) string {
	return "printenv CUDA_HOME | grep -qF /" + release + " && command -v nvcc | grep -qF /" + release
}

// hookSide measures what a hook adds to each prompt of the work: the same loop with no hook is taken off.
func (w world) hookSide(s shell, p peer, k work) side {
	repeats := max(2, k.repeats/p.slowness)
	run := func(hook, enter, check string) (time.Duration, error) {
		goTo := func(project string) string {
			if enter == "" {
				return "cd ~/" + project
			}
			return "cd ~/" + project + "; " + fmt.Sprintf(enter, project)
		}
		script := strings.Join([]string{hook, "GO_b; PROMPT; GO_a; cd ~/" + k.dir + "; PROMPT", fmt.Sprintf(s.loop, 1, k.body),
			"MARK", fmt.Sprintf(s.loop, repeats, k.body), "MARK", check}, "\n")
		return w.offline().between(s.name, strings.NewReplacer("PROMPT", s.prompt, "GO_a", goTo("a"), "GO_b", goTo("b")).Replace(script))
	}
	return side{name: p.name, work: func() (time.Duration, error) {
		with, err := run(s.load(p), p.enter, inEffect("12.4"))
		if err != nil {
			return 0, err
		}
		without, err := run("", "", "true")
		return (with - without) / time.Duration(repeats*strings.Count(k.body, "PROMPT")), err
	}}
}

// newShell measures from a shell's start inside a project to its first prompt.
func (w world) newShell(s shell, p peer) side {
	return side{name: p.name, work: func() (time.Duration, error) {
		return w.offline().between(s.name, "cd a\nMARK\n"+s.load(p)+"\n"+s.prompt+"\nMARK\n"+inEffect("12.4"))
	}}
}
