package e2e

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/shellinit"
)

// wanderer moves about at random in a real shell, and keeps track of what the user alone has done to each level of it.
type wanderer struct {
	*terminal
	random *rand.Rand
	places []string
	levels []level
}

type level struct {
	dir string
	own shellinit.Environ
}

func (w *wanderer) now() *level { return &w.levels[len(w.levels)-1] }

func (w *wanderer) pick(from ...string) string { return from[w.random.IntN(len(from))] }

func (w *wanderer) cd(dir string) {
	w.export("TARGET=" + dir)
	w.enter(map[string]string{"nu": "cd $env.TARGET", "pwsh": "cd -LiteralPath $env:TARGET", "tcsh": "cd $TARGET:q"}[w.shell] +
		map[string]string{"bash": `cd "$TARGET"`, "zsh": `cd "$TARGET"`, "fish": `cd "$TARGET"`}[w.shell])
	w.now().dir = dir
}

// editList adds an entry at the front, as conda does, or takes it out again.
func (w *wanderer) editList(name, entry string) {
	edit := func(env shellinit.Environ) string {
		list := env.List(name)
		if !slices.Contains(list, entry) {
			return strings.Join(append([]string{entry}, list...), ":")
		}
		return strings.Join(slices.DeleteFunc(list, func(e string) bool { return e == entry }), ":")
	}
	w.export(name + "=" + edit(w.environ()))
	w.now().own[name] = edit(w.now().own)
}

func (w *wanderer) move() {
	switch w.random.IntN(10) {
	case 0:
		if w.now().dir != w.home {
			w.enter("cuenv use " + w.pick("12.4", "13.0", "system") + " " + w.pick("gcc@12", "gcc@system"))
		}
	case 1:
		w.cuenv("use --global " + w.pick("12.4", "13.0", "system"))
	case 2:
		file := w.pick(w.places[1:]...) + w.pick("/cuenv.toml", "/.cuda-version")
		testkit.Write(w, file, map[bool]string{true: "cuda = "}[strings.HasSuffix(file, "l")]+w.pick("12.4", "13.0", "11.8", "?"))
		if w.random.IntN(3) == 0 || strings.HasSuffix(testkit.Read(w, file), "?") {
			w.check()
			testkit.Must(w, os.Remove(file))
		}
	case 3, 4:
		w.editList(w.pick("PATH", "LD_LIBRARY_PATH"), w.pick("/conda env/bin", "/it's $x !*/中"))
	case 5:
		if len(w.levels) > 1 {
			w.enter("exit")
			w.levels = w.levels[:len(w.levels)-1]
		} else {
			w.enter(w.shell + " " + strings.Join(dialects[w.shell].interactive, " "))
			w.levels = append(w.levels, level{w.now().dir, shellinit.ParseEnviron(w.now().own.Pairs())})
		}
	default:
		w.cd(w.pick(w.places...))
	}
}

// check compares the shell with a fresh one in the same place. An entry that the user
// put first after a switch rightly stays first, so ours and theirs are ordered apart.
func (w *wanderer) check() {
	w.Helper()
	w.enter("")
	fresh := *w.user
	fresh.dir, fresh.env = w.now().dir, w.now().own
	want := shellinit.ParseEnviron(strings.Split(fresh.run("bash", "-c", initLine("bash")+"; env -0").stdout, "\x00"))
	got := w.environ()
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT",
		"CUDACXX", "CC", "CXX", "CUDAHOSTCXX", "CUENV_PROMPT"} {
		ordered := func(env shellinit.Environ) string {
			list := env.List(name)
			slices.SortStableFunc(list, func(a, b string) int { return strings.Count(a, w.store().Root) - strings.Count(b, w.store().Root) })
			return strings.Join(list, ":")
		}
		if ordered(got) != ordered(want) {
			w.Fatalf("in %s, %s is\n%s\nand in a fresh shell\n%s", fresh.dir, name, got[name], want[name])
		}
	}
}

func TestAShellThatWandersEqualsAFreshOne(t *testing.T) {
	slow(t, "random steps")
	inEachShell(t, func(u *user, shell string) {
		const odd = `it's "$x" !* [中]`
		u.env["CUENV_ROOT"], u.env["CUDA_HOME"], u.env["LD_LIBRARY_PATH"] = u.path("store "+odd), "/mine", "/mine/lib"
		u.twoProjects()
		u.provide("bash")
		w := &wanderer{random: rand.New(rand.NewPCG(1204, uint64(slices.Index(shellinit.ShellNames(), shell))))}
		for _, name := range []string{"", "a", "a/" + odd, "a/" + odd + "/deep", "b", "c " + odd} {
			w.places = append(w.places, u.in(name).dir)
		}
		w.terminal = u.login(shell, "")
		own := shellinit.ParseEnviron(u.env.Pairs())
		own["PATH"] = w.environ()["PATH"]
		w.levels = []level{{u.home, own}}
		for range 60 {
			w.move()
			w.check()
		}
		u.cuenv("use --global system")
		w.cd(u.home)
		left := w.environ()
		for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDACXX", "CC", "CUENV_PROMPT"} {
			testkit.Equal(u, left[name], w.now().own[name])
		}
	})
}
