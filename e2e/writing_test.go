package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
)

func TestLinksInACloneLeadNoWriteOutOfIt(t *testing.T) {
	u := newUser(t).withFileMirror("12.4.1")
	u.cuenv("install 12.4" + minimal)
	for n, c := range []struct{ link, target, command string }{
		{"cuenv.toml", "../outside/new", "use 12.4"},
		{".cuda-version", "../outside/empty", "use 12.4"},
		{"cuenv.lock", "../outside/new", "lock"},
		{".vscode", "../outside", "ide vscode"},
		{".clangd", "../outside/empty", "ide clangd"},
		{"CMakeUserPresets.json", ".git/config", "ide cmake"},
		{"dist", "../outside", "bundle --no-gcc dist/a.bundle"},
	} {
		clone := u.in(fmt.Sprint("clone", n))
		u.write("outside/empty", "")
		testkit.Must(t, os.Mkdir(clone.dir+"/.git", 0o755))
		if c.command != "use 12.4" {
			clone.cuenv("use 12.4")
		}
		testkit.Symlink(t, c.target, filepath.Join(clone.dir, c.link))
		before := u.tree(u.path("outside"))
		clone.refused(1, c.command, "outside the project")
		testkit.Equal(t, u.tree(u.path("outside")), before)
	}
}

func TestEditingADotfileKeepsItsLinkOwnerAndMode(t *testing.T) {
	u := newUser(t)
	if os.Geteuid() != 0 {
		testkit.Missing(t, "root, for editing another user's file,")
	}
	target := u.write("dotfiles/bashrc", "alias mine=true\n")
	testkit.Must(t, errors.Join(os.Chmod(target, 0o640), os.Chown(target, 65534, 65534)))
	testkit.Symlink(t, "dotfiles/bashrc", u.path(".bashrc"))
	u.cuenv("init bash --write")
	u.provide("stat")
	testkit.Equal(t, u.run("stat", "-c", "%F %a %u %g", ".bashrc", target).stdout, "symbolic link 777 0 0\nregular file 640 65534 65534\n")
	testkit.Contains(t, u.readFile(target), "alias mine", "added by cuenv")
}

func TestCommandsThatEditOneFileAllTakeEffect(t *testing.T) {
	u := newUser(t).withFileMirror("12.4.1").in("p")
	components := []string{"cublas", "nvrtc", "cusparse", "nvjitlink", "nsight-compute"}
	u.cuenv("install 12.4" + minimal + " --with " + strings.Join(components, ","))
	for range 5 {
		u.write("p/cuenv.toml", "profile = \"minimal\"\n")
		var waits []func() result
		for _, name := range components {
			_, wait := u.start("cuenv", "use", "12.4", "--with", name)
			waits = append(waits, wait)
		}
		for _, wait := range waits {
			testkit.Equal(t, wait().status, 0)
		}
		testkit.Contains(t, u.read("p/cuenv.toml"), components...)
		testkit.Equal(t, len(listing(u.dir)), 2)
	}
}

func TestChangingATreeKeepsItOpenToOthersWhateverTheUmask(t *testing.T) {
	u := newUser(t).withFileMirror("12.4.1")
	tree := u.store().Dir("cuda", "12.4.1")
	u.run("sh", "-c", "umask 022; cuenv install 12.4"+minimal)
	for _, command := range []string{"cuenv install 12.4 --with cusparse,nsight-compute" + minimal,
		"rm -rf " + tree + "/bin; cuenv verify --repair"} {
		u.run("sh", "-c", "umask 077; "+command)
		for _, name := range listing(tree) {
			if info, err := os.Stat(tree + name); err == nil && info.Mode()>>6&0o5 != info.Mode()&0o5 {
				t.Errorf("after %s, %s has mode %v", command, name, info.Mode())
			}
		}
	}
}

func TestSeveralSpecsAreInstalledWholeOrNotAtAll(t *testing.T) {
	u := newUser(t)
	c := u.channel()
	c.on("libcudnn", func(w http.ResponseWriter, r *http.Request) bool { http.NotFound(w, r); return true })
	for _, specs := range []string{"12.4 12.99", "12.4 13.0 cudnn@9"} {
		u.refused(1, "install "+specs+minimal)
		testkit.Equal(t, u.tree(u.store().Dir("cuda", "")), "")
	}
	c.on("none", nil)
	testkit.Contains(t, u.cuenv("install 12.4 13.0 cudnn@9"+minimal).stderr, "cuda 13.0.2 is installed",
		"for cuda 12 is installed", "for cuda 13 is installed")
	testkit.Equal(t, fsutil.Direct.Exists(u.store().Dir("cuda", "12.4.1")+"/include/cublas_v2.h"), true)
}

// NFS turns flock into a lock on bytes, and refuses an exclusive one on a file that is not open for writing.
func TestLocksAreTakenOnFilesOpenForWriting(t *testing.T) {
	u := newUser(t).withFileMirror("12.4.1")
	u.provide("strace")
	trace := u.run("strace", "-f", "-e", "trace=openat", "sh", "-c", "cuenv use 12.4"+minimal+" && cuenv prune").stderr
	opens := regexp.MustCompile(`(install\.lock|prune\.lock|\.cuenv-editing)", O_\w+`).FindAllString(trace, -1)
	testkit.Contains(t, strings.Join(opens, " "), `install.lock", O_RDWR`, `prune.lock", O_RDWR`, `editing", O_RDWR`)
	testkit.Lacks(t, strings.Join(opens, " "), "O_RDONLY")
}

func TestLockedInstallsNothingThatTheLockLeavesOut(t *testing.T) {
	fromEachSource(t, func(u *user, tree string) {
		u.cuenv("lock")
		u.cuenv("uninstall 12.4.1")
		whole := u.read("p/cuenv.lock")
		u.write("p/cuenv.lock", regexp.MustCompile(`.*"cuda.nvcc.*\n`).ReplaceAllString(whole, ""))
		u.refused(1, "install --locked", "which cuenv.lock does not list")
		testkit.Equal(u, fsutil.Direct.Exists(tree), false)
	})
}

func TestLockedRefusesAGCCThatTheLockDoesNotName(t *testing.T) {
	u := newUser(t).withOldCompilers().in("p")
	u.env["CUENV_SOURCE"] = "conda-forge"
	u.write("mirror/gcc-6.4.0.tar.xz", gccArchive("6.4.0"))
	u.cuenv("use 12.4" + minimal)
	u.cuenv("lock")
	u.damage(u.store().Dir("cuda", "12.4.1")+"/include/crt/host_config.h",
		"#error -- unsupported GNU version! gcc versions later than 6 are not supported!\n")
	u.refused(1, "install --locked", "this machine needs gcc", "cuenv.lock does not list")
}
