package e2e

import (
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/shellinit"
)

func TestASharedStoreIsUsedInPlace(t *testing.T) {
	admin := newUser(t)
	admin.channel()
	admin.cuenv("install 12.4 --profile minimal")
	shared, before := admin.store().Dir("cuda", "12.4.1"), admin.tree(admin.store().Root)

	u := admin.colleague()
	u.write(".config/cuenv/config.toml", `shared_roots = ["/not/there", "`+admin.store().Root+`"]`)
	testkit.Lacks(t, u.cuenv("use 12.4").stderr, "installing")
	testkit.Equal(t, u.environ("")["CUDA_HOME"], shared)
	testkit.Equal(t, u.run(u.path("bin/nvcc")).stdout, "nvcc 12.4.1\n")
	testkit.Contains(t, u.cuenv("list cuda").stdout, "shared, minimal")
	u.refused(1, "uninstall 12.4", "belongs to a shared store")
	u.in("elsewhere").cuenv("prune")

	testkit.Contains(t, u.cuenv("use 12.4 --with curand --profile minimal").stderr, "lacks curand")
	testkit.Equal(t, u.environ("")["CUDA_HOME"], u.store().Dir("cuda", "12.4.1"))
	testkit.Equal(t, admin.tree(admin.store().Root), before)

	admin.env["CUENV_SHARED_ROOTS"] = admin.store().Root
	testkit.Contains(t, admin.cuenv("prune").stderr, "this store is among the shared ones")
	testkit.Equal(t, fsutil.Direct.Exists(shared), true)
}

func TestAReadOnlyHome(t *testing.T) {
	u := newUser(t)
	u.twoProjects()
	u.write("a/cuenv.toml", "cuda = 12.4\ngcc = 12\n") // A found gcc needs launchers.
	u.provide("bash")
	before := u.tree(u.home)
	a := u.unprivileged().in("a")
	testkit.Equal(t, a.sh("", "nvcc && cc"), "nvcc 12.4.1\n12.2.0")
	r := u.run("bash", "-c", initLine("bash")+"; cd a && nvcc && cd ../b && nvcc")
	testkit.Equal(t, r, result{stdout: "nvcc 12.4.1\nnvcc 13.0.2\n"})
	testkit.Contains(t, a.cuenv("install").stderr, "already here")
	a.cuenv("doctor --no-compile")
	a.refused(1, "install 12.9", "cannot write to the store", "CUENV_ROOT")
	a.refused(1, "use 13.0", "cannot write", "cuenv.toml")
	a.refused(1, "uninstall 13.0", "cannot write to the store")
	testkit.Equal(t, u.tree(u.home), before)
}

const lmod = "/usr/share/lmod/lmod/libexec/lmod"

// withModule runs a bash script that has Lmod's module command, and the module cuda/ours.
func (u *user) withModule(modulefile, script string) string {
	u.Helper()
	if !fsutil.Direct.Exists(lmod) {
		testkit.Missing(u, "Lmod")
	}
	u.provide("bash", "tclsh")
	u.write("modules/cuda/ours", modulefile)
	return u.run("bash", "-ec", `export MODULEPATH=~/modules; module() { eval "$(`+lmod+` bash "$@")"; }; `+script).stdout
}

func TestLmodLoadsAndUnloadsTheModulefile(t *testing.T) {
	u := newUser(t)
	u.env["CUENV_ROOT"] = u.path(`My Data/it's $x [中] !*`)
	a, _ := u.twoProjects()
	u.env["LD_LIBRARY_PATH"] = "/mine"
	// It is written from inside another project's environment, of which nothing may get into it.
	modulefile := u.in("b").sh("", "cuenv env 12.4 --format modulefile")
	testkit.Lacks(t, modulefile, "13.0", "/mine", u.system(""), shellinit.JournalVariable)
	const show = `printf '%s\n' "${CUDA_HOME-}" "${CUENV_CUDA-}" "$LD_LIBRARY_PATH" "$PATH"; `
	got := u.withModule(modulefile, "module load cuda/ours; nvcc; "+show+"module unload cuda; "+show)
	testkit.Equal(t, got, strings.Join([]string{"nvcc 12.4.1", a, "12.4", a + "/lib64:/mine",
		a + "/bin:" + u.env["PATH"], "", "", "/mine", u.env["PATH"], ""}, "\n"))
}

func TestTheGitHubFormat(t *testing.T) {
	u := newUser(t)
	a, _ := u.twoProjects()
	testkit.Contains(t, u.cuenv("env 12.4 --format github").stdout, "\nCUDA_HOME="+a+"\n", "\nPATH="+a+"/bin:"+u.env["PATH"]+"\n")
	u.env["LD_LIBRARY_PATH"] = "/x\nEND\nBASH_ENV=/y"
	testkit.Contains(t, u.cuenv("env 12.4 --format github").stdout, "\nLD_LIBRARY_PATH<<END_\n"+a+"/lib64:/x\nEND\nBASH_ENV=/y\nEND_\n")
}
