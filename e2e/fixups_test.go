package e2e

import (
	"os"
	"regexp"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
)

// forgetFixups gives a tree the receipt that a cuenv with no revisions wrote.
func (u *user) forgetFixups(tree string) {
	path := tree + "/.cuenv/receipt.json"
	text := testkit.Read(u, path)
	testkit.Contains(u, text, `"fixups"`)
	testkit.Must(u, os.Remove(path))
	testkit.Write(u, path, regexp.MustCompile(`,\s*"fixups": \d+`).ReplaceAllString(text, ""))
}

func TestInstalledTreesCatchUpWithNoDownload(t *testing.T) {
	u := newUser(t).withOldCompilers()
	u.cuenv("install gcc@4.6")
	tree := u.store().Dir("gcc", "4.6.4")
	specs, packages := testkit.Read(t, tree+"/sealed/specs"), testkit.Read(t, tree+"/.cuenv/packages.json")
	const broken = "--sysroot=%:getenv(_CUENV_GCC_TREE /x)"
	age := func() {
		testkit.Write(t, tree+"/sealed/specs", broken)
		u.forgetFixups(tree)
	}
	u.env["CUENV_OFFLINE"] = "1"
	testkit.Must(t, os.RemoveAll(u.path(".cache")))

	for _, command := range []string{"use gcc@4.6", "install"} {
		age()
		u.cuenv("exec gcc@4.6 -- gcc")
		testkit.Equal(t, testkit.Read(t, tree+"/sealed/specs"), broken)
		testkit.Contains(t, u.cuenv(command).stderr, "updated cuenv's own fixes in gcc 4.6.4")
		testkit.Equal(t, testkit.Read(t, tree+"/sealed/specs"), specs)
		testkit.Equal(t, testkit.Read(t, tree+"/.cuenv/packages.json"), packages)
		testkit.Lacks(t, u.cuenv(command).stderr, "updated")
	}

	age()
	shared := u.store().Root
	before := u.tree(shared)
	u.env["CUENV_ROOT"], u.env["CUENV_SHARED_ROOTS"] = u.path("own"), shared
	testkit.Lacks(t, u.cuenv("use gcc@4.6").stderr, "updated", "stays as")
	testkit.Equal(t, u.cuenv("exec -- gcc").stdout, "4.6.4\n")
	testkit.Equal(t, u.tree(shared), before)

	u.env["CUENV_ROOT"], u.env["CUENV_SHARED_ROOTS"] = shared, ""
	testkit.Lacks(t, u.unprivileged().cuenv("install").stderr, "updated", "stays as")
	testkit.Equal(t, u.tree(shared), before)
}

func TestATrialUsesTheSealedModeAndRunsItsProgram(t *testing.T) {
	const writeProgram = `for word; do [ "$last" = -o ] && out=$word; last=$word; done; ` +
		`printf '#!/bin/sh\n%s\n' "$program" >"$out"; chmod +x "$out"`
	for name, c := range map[string][2]string{
		"the sealed link fails": {`case $* in *sealed/specs*) echo no memcpy; exit 1; esac; program=true`,
			"did not compile a test program against its own old glibc"},
		"the program does not load": {`program='echo no libstdc++; exit 127'`, "built a test program that does not run"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.channel()
			u.provide("chmod")
			script := "#!/bin/sh\n" + c[0] + "\n" + writeProgram + "\n"
			u.write("gcc.tgz", pack.Files{"bin/gcc": script, "bin/g++": script, "lib/gcc/x86_64-linux-gnu/4.6.4/crtbegin.o": ""}.TarGz())
			u.refused(1, "install gcc.tgz", c[1], "\n  no ")
		})
	}
}

func TestA32BitToolkitIsRefusedBeforeAnyDownload(t *testing.T) {
	u := newUser(t)
	channel, log := u.channel(), u.serve()
	header := make([]byte, 52)
	copy(header, "\x7fELF\x01\x01\x01")
	header[16], header[18], header[20] = 2, 3, 1
	u.write("cuda_32.run", oldToolkit("4.0.17", "4.5 and up", "lib").With(pack.Files{"bin/nvcc": string(header)}).Runfile("CUDA"))
	u.refused(1, "install cuda_32.run", "is the 32-bit toolkit", "`cuenv use 4.0` takes the 64-bit toolkit", "cuenv link")
	testkit.Equal(t, u.tree(u.store().Root)+channel.requested()+log.String(), "")
}
