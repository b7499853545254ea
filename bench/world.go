package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// world is a scratch home with two projects, which cuenv and direnv both give the same environment.
type world struct {
	home string
	env  []string
}

func prepare(home string) (world, error) {
	w := world{home: home}
	w.env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc([]string{"CUENV_", "_CUENV_", "DIRENV_", "XDG_", "ZDOTDIR="}, func(p string) bool { return strings.HasPrefix(pair, p) })
	})
	w.env = append(w.env, "HOME="+home, "CUENV_SOURCE=conda-forge", "PATH="+filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
	if err := goBuild("./cmd/cuenv", filepath.Join(home, "bin", "cuenv"), ""); err != nil {
		return w, err
	}
	// The shim's target does nothing, so that its own time hides none of the shim's.
	const script = `set -eu
for project in a:12.4 b:13.0; do
	mkdir -p "$HOME/${project%:*}/src" && cd "$HOME/${project%:*}"
	cuenv install "${project#*:}" --profile minimal
	cuenv use "${project#*:}"
	cuenv env | grep -v _CUENV_JOURNAL >.envrc && direnv allow
done
cd "$HOME/a" && eval "$(cuenv env)"
cp /bin/true "$CUDA_HOME/bin/nvprune" && cuenv install
ln -s "$CUDA_HOME/bin/nvprune" "$HOME/nothing"`
	if _, err := w.time("sh", "-c", script); err != nil {
		return w, err
	}
	return w, goBuild("./bench/smallest", filepath.Join(home, "smallest"), "-X 'main.target="+filepath.Join(home, "nothing")+"'")
}

func goBuild(pkg, output, ldflags string) error {
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w "+ldflags, "-o", output, pkg)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return cmd.Run()
}

// time runs a script, its last argument, in which SAMPLE stands for a word that no other run has.
func (w world) time(program string, args ...string) (time.Duration, error) {
	args[len(args)-1] = strings.ReplaceAll(args[len(args)-1], "SAMPLE", rand.Text())
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = w.env, w.home
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return time.Since(start), nil
}
