package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
)

// blocks returns the fenced blocks of a language in a page.
func blocks(t testing.TB, page, language string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(testkit.Read(t, "../"+page), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

// What a source has moves on, so numbers past a version's second part, and sizes, may differ.
var movingNumbers = regexp.MustCompile(`(\d+\.\d+)(\.\d+)+|\d+ MB| +`)

func TestRealTheREADMEsExamples(t *testing.T) {
	u := newRealUser(t)
	delete(u.env, "CUENV_ROOT")
	u.withGo()
	u.withSystemGCC()
	u.provide("bash", "tail", "cmake")
	u.write("solver/kernel.cu", kernel)
	u.in("legacy")
	checkout := u.repository(testkit.Abs(t, "../install.sh"))
	u.env["SHELL"] = u.system("usr/bin/bash")
	term := checkout.terminal("bash", "-i")
	install, _, _ := strings.Cut(blocks(t, "README.md", "sh")[0], "\n") // The other lines are this test suite and the demo.
	term.enter(install)
	for _, transcript := range blocks(t, "README.md", "console") {
		for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			got := term.output("{ { " + command + "; } 2>&1; }")
			testkit.Equal(t, movingNumbers.ReplaceAllString(got, "$1 "), movingNumbers.ReplaceAllString(strings.TrimSuffix(want, "\n"), "$1 "))
		}
	}
	testkit.Contains(t, blocks(t, "README.zh.md", "sh")[0], strings.Fields(install)[0])
	testkit.Equal(t, blocks(t, "README.zh.md", "console")[0], blocks(t, "README.md", "console")[0])
}

func TestTheClusterPagesExamples(t *testing.T) {
	const page = "docs/clusters.md"
	u := newUser(t).withFileMirror("12.4.1").in("solver")
	u.provide("actionlint", "bash")
	u.run("actionlint", u.write("workflow.yml", blocks(t, page, "yaml")[0]))

	u.cuenv("use 12.4 --profile minimal")
	u.cuenv("lock")
	for _, name := range []string{"make", "srun"} {
		testkit.Write(t, u.system("usr/bin/"+name), "#!/bin/sh\necho "+name+" $(nvcc)\n")
	}
	u.env["SLURM_SUBMIT_DIR"] = u.dir
	testkit.Equal(t, u.in("").run("bash", u.write("job", blocks(t, page, "bash")[0])).stdout, "make nvcc 12.4.1\nsrun nvcc 12.4.1\n")
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(fsutil.Direct.Glob("..", "README*.md"), fsutil.Direct.Glob("../docs", "*.md")...) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(testkit.Read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			headings := strings.NewReplacer(" ", "-", "`", "", ",", "", "'", "").Replace(strings.ToLower(testkit.Read(t, target)))
			if link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s links to %s, which has no such heading", page, link[0])
			}
		}
	}
}
