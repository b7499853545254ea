package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/madeup"
	"cuenv/internal/testkit/pack"
	"cuenv/versions"
)

// withFileMirror gives the user stand-in releases on a mirror that needs no server.
func (u *user) withFileMirror(releases ...versions.Version) *user {
	for _, release := range releases {
		u.fakeRelease(release)
	}
	u.env["CUENV_SOURCE"], u.env["CUENV_NVIDIA_MIRROR"] = "nvidia", "file://"+u.path("mirror")
	return u
}

// listing names what is below dir, which may be absent.
func listing(dir string) (names []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			names = append(names, path[len(dir):])
		}
		return err
	})
	return names
}

func (u *user) hasNoDebris() {
	u.Helper()
	for _, name := range listing(u.home) {
		if strings.Contains(name, "draft") || strings.HasSuffix(name, ".part") ||
			strings.Contains(name, "/staging/") || strings.Contains(name, "/scratch/") {
			u.Fatalf("%s is left", name)
		}
	}
}

// state is all that a command may change, and has to leave either as it was or as it should be.
func (u *user) state() []string {
	state := []string{strings.Join(listing(u.store().Dir("cuda", "12.4.1")), " ")}
	for _, name := range []string{"p/cuenv.toml", "p/cuenv.lock", ".bashrc"} {
		data, _ := os.ReadFile(u.path(name)) // Absent is a state too.
		state = append(state, string(data))
	}
	return state
}

const changingCalls = "openat,write,pwrite64,fsync,renameat,renameat2,mkdirat,unlinkat,symlinkat,linkat"

// traced runs cuenv under strace, and returns the changing calls that its threads made and whether it was killed.
func (u *user) traced(args string, options ...string) (calls map[string][]string, killed bool) {
	log := u.system("trace")
	r := u.try("strace", slices.Concat([]string{"-f", "-b", "execve", "-o", log, "-e", "trace=" + changingCalls},
		options, []string{binary()}, strings.Fields(args))...)
	calls = map[string][]string{}
	for line := range strings.Lines(testkit.Read(u, log)) {
		words := strings.Fields(line)
		if call, _, begins := strings.Cut(words[1], "("); begins {
			calls[words[0]] = append(calls[words[0]], call)
		}
	}
	return calls, r.status < 0
}

func TestKilledAtRandomPoints(t *testing.T) {
	slow(t, "hundreds of kills")
	const install = "install 12.4 --profile minimal"
	for n, c := range []struct {
		before, command string
		kills           int
	}{
		{"", install, 60},
		{install, "install 12.4 --with cusparse", 30},
		{install, "uninstall 12.4", 50},
		{"lock", "use 12.4 --profile minimal", 60},
		{"", "init bash --write", 10},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).withFileMirror("12.4.1", "13.0.2").in("p")
			u.provide("strace")
			reset := func() []string {
				u.run("rm", "-rf", "cuenv.lock", "../.local", "../.cache", "../bin")
				u.write("p/cuenv.toml", "# mine\ncuda = \"13.0\"\n")
				u.write(".bashrc", "alias mine=true\n")
				if c.before != "" {
					u.cuenv(c.before)
				}
				return u.state()
			}
			old := reset()
			threads, _ := u.traced(c.command)
			wanted, shims := u.state(), listing(u.path("bin"))
			var points []string // the nth call of a kind in one thread, as strace counts
			for _, calls := range threads {
				seen := map[string]int{}
				for _, call := range calls {
					seen[call]++
					points = append(points, fmt.Sprintf("inject=%s:signal=KILL:when=%d", call, seen[call]))
				}
			}
			slices.Sort(points)
			random := rand.New(rand.NewPCG(1204, uint64(n)))
			for kills, tries := 0, 0; kills < c.kills; tries++ {
				if tries > 10*c.kills {
					t.Fatalf("only %d of %d runs were killed", kills, tries)
				}
				reset()
				point := points[random.IntN(len(points))]
				if _, killed := u.traced(c.command, "-e", point); !killed {
					continue
				}
				kills++
				for i, got := range u.state() {
					if got != old[i] && got != wanted[i] {
						t.Fatalf("%s tore this:\n%s", point, got)
					}
				}
				u.cuenv("list")
				// An uninstall that had deleted the last file has nothing left to do.
				left := slices.Concat(fsutil.Direct.Glob(u.store().Root, "staging/*/versions/cuda/*"),
					fsutil.Direct.Glob(u.store().Root, "versions/cuda/*"))
				if r := u.try("cuenv", strings.Fields(c.command)...); r.status != 0 &&
					(len(left) > 0 || !strings.Contains(r.stderr, "12.4 is not installed")) {
					t.Fatalf("after %s: %+v", point, r)
				}
				if !slices.Equal(u.state(), wanted) || !slices.Equal(listing(u.path("bin")), shims) {
					t.Fatalf("after %s and another run:\n%q\n%q", point, u.state(), listing(u.path("bin")))
				}
				u.hasNoDebris()
			}
		})
	}
}

func TestSixteenInstallsWhileShimsRunAndAnotherPrunes(t *testing.T) {
	slow(t, "sixteen installs")
	releases := []versions.Version{"12.1.1", "12.2.2", "12.4.1", "12.6.3"}
	u := newUser(t).withFileMirror(append(releases, "13.0.2")...)
	u.in("steady").cuenv("use 13.0 --profile minimal")
	var background sync.WaitGroup
	installed := make(chan struct{})
	for want, argv := range map[string][]string{"nvcc 13.0.2\n": {u.path("bin/nvcc")}, "": {"cuenv", "prune"}} {
		background.Go(func() {
			for more := true; more; {
				select {
				case <-installed:
					more = false
				default:
				}
				if r := u.in("steady").try(argv[0], argv[1:]...); r.status != 0 || !strings.Contains(r.stdout, want) {
					t.Errorf("%q: %+v", argv, r)
				}
			}
		})
	}
	var waits []func() result
	for n := range 16 {
		project, release := u.in(fmt.Sprint("p", n)), releases[n%len(releases)]
		args := []string{"use", string(release), "--profile", "minimal", "--with", []string{"cublas", "cusparse"}[n/8]}
		if n%3 == 0 {
			u.write(fmt.Sprint("p", n, "/cuenv.toml"), "profile = minimal\ncuda = "+string(release))
			args = []string{"install"}
		}
		_, wait := project.start("cuenv", args...)
		waits = append(waits, wait)
	}
	for _, wait := range waits {
		if r := wait(); r.status != 0 {
			t.Errorf("%+v", r)
		}
	}
	close(installed)
	background.Wait()
	for n := range 16 {
		testkit.Equal(t, u.in(fmt.Sprint("p", n)).run(u.path("bin/nvcc")).stdout, "nvcc "+string(releases[n%len(releases)])+"\n")
		testkit.Contains(t, u.in(fmt.Sprint("p", n)).cuenv("install").stderr, "already here")
	}
	u.hasNoDebris()
}

func TestAFullDisk(t *testing.T) {
	u := newUser(t).withFileMirror("13.0.2")
	// It is small when packed, so it passes the check for space.
	madeup.Publish(u, u.path("mirror"), "12.4.1", map[string]pack.Files{"cuda_nvcc": {"bin/nvcc": "#!/bin/sh\n"},
		"cuda_cudart": {"lib/libcudart.so": strings.Repeat("x", 8<<20)}}, pack.Files.TarGz)
	u.provide("mount", "find")
	u.in("small")
	const script = `mount -t tmpfs -o size=2m none small && cd small && export HOME=$PWD
echo 'cuda = "13.0" # mine' >cuenv.toml && cuenv install --profile minimal || exit
cuenv use 12.4 --profile minimal; echo "status $?"
cat /dev/zero >filler
cuenv use 13; echo "status $?"
cuenv init bash --write; echo "status $?"
cat cuenv.toml; bin/nvcc; find . -name '*draft*' -o -path '*staging/*' -o -name '12.4*' -o -name .bashrc
cuenv uninstall 13.0 && echo removed`
	u.prefix = []string{testkit.Program(t, "unshare"), "--map-root-user", "--mount"}
	r := u.run("sh", "-c", script)
	testkit.Equal(t, r.stdout, "status 1\nstatus 1\nstatus 1\ncuda = \"13.0\" # mine\nnvcc 13.0.2\nremoved\n")
	testkit.Contains(t, r.stderr, "too little disk", "hint: free some space", "cuenv.toml: no space left")
}
