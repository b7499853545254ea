package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"time"
)

const createNVCC = "micromamba create --yes --quiet --override-channels --channel conda-forge --prefix \"$HOME/env\" cuda-nvcc " +
	"cuda-version=12.4"

// freshHome begins a script that has nothing but the package client's settings.
const freshHome = `set -e; rm -rf cold; mkdir cold; cp .condarc cold; export HOME=$PWD/cold; cd; unset MAMBA_ROOT_PREFIX
echo '__global__ void k() {} int main() { k<<<1, 1>>>(); }' >k.cu
`

// coldComparison goes from no package and no index to a linked kernel. `cuenv use` compiles one itself.
func (w world) coldComparison() comparison {
	cold := func(name, script string) side {
		return side{name: name, work: func() (time.Duration, error) { return w.between("bash", freshHome+"MARK\n"+script+"\nMARK") }}
	}
	return comparison{name: "from nothing to a compiled kernel", target: 1, rounds: 3, sides: []side{
		cold("cuenv", "cuenv use 12.4 --profile minimal 2>&1 | grep 'compiled a test kernel'"),
		cold("micromamba", createNVCC+"\nmicromamba run --prefix \"$HOME/env\" nvcc k.cu"),
	}}
}

// downloadSizes adds up the packages that each side of coldComparison fetches.
func (w world) downloadSizes() (string, error) {
	type sized []struct{ Size int64 }
	var sizes [2]float64
	for i, script := range []string{"cat .local/share/cuenv/versions/cuda/12.4*/.cuenv/packages.json", createNVCC + " --dry-run --json"} {
		var listed struct {
			Packages sized
			Actions  struct{ Link sized }
		}
		cmd := exec.Command("sh", "-c", script)
		cmd.Env, cmd.Dir = w.env, w.home
		output, err := cmd.Output()
		if err == nil {
			err = json.Unmarshal(output, &listed)
		}
		if err != nil {
			return "", err
		}
		for _, p := range append(listed.Packages, listed.Actions.Link...) {
			sizes[i] += float64(p.Size) / 1e6
		}
	}
	return fmt.Sprintf("%.0f MB | micromamba %.0f MB | %s", sizes[0], sizes[1], verdict(sizes[0]/sizes[1], 0.5)), nil
}
