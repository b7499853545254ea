package main

import (
	"embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuenv/versions"
)

//go:embed sources
var sources embed.FS

// trial is one source, with the first releases that claim to support what it uses.
type trial struct {
	name      string
	flags     string
	cuda, gcc versions.Version
	// runs says that it is a whole program, which ends with 0 on a machine with no GPU.
	runs bool
	// python says that it needs the headers of Python and pybind11, from the system.
	python bool
}

var trials = []trial{
	{name: "intrinsics", flags: "-O2"},
	{name: "cxx17", flags: "-std=c++17"},
	{name: "cxx20", flags: "-std=c++20", cuda: "12.0", gcc: "10"},
	{name: "thrust", flags: "-std=c++17"},
	{name: "cub", flags: "-std=c++17"},
	{name: "half", flags: "-std=c++17"},
	{name: "openmp", flags: "-Xcompiler=-fopenmp", runs: true},
	{name: "pybind11", flags: "-std=c++17", python: true},
}

// outcome is how a trial went.
type outcome string

const (
	passed   outcome = "ok"
	failed   outcome = "FAILS"
	notTried outcome = "-"
)

// pair runs commands in dir, with a toolkit and a gcc.
type pair struct {
	dir   string
	specs []string
}

func (p pair) command(words ...string) *exec.Cmd {
	cmd := exec.Command("cuenv", slices.Concat([]string{"exec"}, p.specs, []string{"--"}, words)...)
	cmd.Dir = p.dir
	return cmd
}

var firstError = regexp.MustCompile(`(?m)^.*(error|fatal|undefined).*$`)

func (p pair) attempt(t trial, cuda, gcc versions.Version) (outcome, error) {
	if cuda.Compare(t.cuda) < 0 || gcc.Compare(t.gcc) < 0 {
		return notTried, nil
	}
	file := t.name + ".cu"
	source, err := sources.ReadFile("sources/" + file)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(p.dir, file), source, 0o600); err != nil {
		return "", err
	}
	words := []string{"nvcc", "-arch=sm_80", t.flags, file}
	if t.python {
		includes, err := exec.Command("python3-config", "--includes").Output()
		if err != nil {
			return "", fmt.Errorf("python3-config: %w", err)
		}
		words = append(words, strings.Fields(string(includes))...)
	}
	if !t.runs {
		words = append(words, "-c")
	}
	output, err := p.command(words...).CombinedOutput()
	if err == nil && t.runs {
		output, err = p.command("./a.out").CombinedOutput()
	}
	if err != nil {
		log.Printf("cuda %s, gcc %s, %s: %v: %s", cuda, gcc, t.name, err, firstError.Find(output))
		return failed, nil
	}
	return passed, nil
}
