package e2e

import (
	"os"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
)

func TestPruneRemovesOnlyWhatNobodyUses(t *testing.T) {
	u := newUser(t)
	u.channel()
	u.cuenv("install 12.4.0 12.4.1 12.10 13.0 --profile minimal")
	u.cuenv("use 12.10 --global")
	u.in("gone").cuenv("use 12.4.0")
	testkit.Must(t, os.RemoveAll(u.path("gone")))
	u.write("cloned/.cuda-version", "13.0")
	u.in("cloned").run(u.path("bin/nvcc")) // A shim is enough to make it known.
	u.cuenv("link " + u.fakeToolkit(u.path("mine"), "11.8", "13"))
	u.stored("11.7.1") // Its receipt has no size.
	u.write(".cache/cuenv/not-cuenvs", "")
	u.env["CUENV_CUDA"] = "12.4.1"

	before := u.tree(u.home)
	r := u.cuenv("prune --dry-run")
	testkit.Contains(t, r.stdout, "cuda 12.4.0 (", "cache ~/.cache/cuenv/conda (")
	testkit.Contains(t, r.stderr, "keeping cuda 11.7.1", "would free")
	testkit.Equal(t, u.tree(u.home), before)

	u.write("cloned/cuenv.toml", "?")
	u.refused(1, "prune", "nothing was pruned", "cloned/cuenv.toml:1")
	u.write("cloned/cuenv.toml", "")

	testkit.Equal(t, u.cuenv("prune").stdout, r.stdout)
	list := u.cuenv("list cuda").stdout
	testkit.Contains(t, list, "12.4.1", "12.10.0", "13.0.2", "11.8", "11.7.1")
	testkit.Lacks(t, list, "12.4.0")
	testkit.Equal(t, fsutil.Direct.Exists(u.path(".cache/cuenv/conda")), false)
	testkit.Equal(t, fsutil.Direct.Exists(u.path(".cache/cuenv/not-cuenvs")), true)
	testkit.Equal(t, u.sh("", "nvcc"), "nvcc 12.4.1")
	testkit.Contains(t, u.cuenv("prune").stderr, "nothing to prune")
	testkit.Contains(t, u.cuenv("uninstall 13.0").stderr, "cuda 13.0.2 is used by:\n  ~/cloned")
}

func TestPruneAsksOnATerminal(t *testing.T) {
	u := newUser(t)
	u.channel()
	u.cuenv("install 12.4 --profile minimal")
	term := u.terminal("cuenv", "prune")
	term.awaitText("Remove these?")
	term.press("n\n")
	term.awaitText("nothing was removed")
	testkit.Equal(t, u.sh("12.4", "nvcc"), "nvcc 12.4.1")
}

func TestPruneWaitsForAnInstall(t *testing.T) {
	u := newUser(t)
	reached, release := u.channel().stall("cuda-nvcc-impl")
	_, waitForUse := u.in("p").start("cuenv", "use", "12.4", "--profile", "minimal")
	u.await("the download", reached)
	term := u.terminal("cuenv", "prune", "--yes")
	term.awaitText("waiting for another cuenv")
	release()
	testkit.Equal(t, waitForUse().status, 0)
	term.awaitText("freed")
	testkit.Equal(t, u.in("p").sh("", "nvcc"), "nvcc 12.4.1")
}
