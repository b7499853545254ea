package e2e

import (
	"encoding/json"
	"testing"

	"cuenv/internal/testkit"
)

func TestMatrixRunsEachPairThatNVCCAccepts(t *testing.T) {
	u := newUser(t)
	u.twoProjects()
	u.fakeGCC(u.system("usr/bin"), "-11", "11.3.0")
	script := `echo $CUENV_MATRIX_LABEL $(nvcc) $(gcc); test $CUENV_MATRIX_LABEL != cuda13.0-gcc11 || exit 3`
	r := u.try("cuenv", "matrix", "12.4,13.0", "--gcc", "11,14", "--", "sh", "-c", script)
	testkit.Equal(t, r.status, 1)
	testkit.Contains(t, r.stdout, "cuda12.4-gcc11 nvcc 12.4.1 11.3.0\ncuda13.0-gcc11 nvcc 13.0.2 11.3.0\n", "12.4.1  11.3.0  passed",
		"13.0.2  11.3.0  failed", "exit status 3", "accepts gcc up to 13")
	testkit.Contains(t, r.stderr, "1 of 2 runs failed")

	r = u.run("cuenv", "matrix", "12.4", "13", "--json", "--", "sh", "-c", script)
	var entries []struct {
		Label, CUDA, Result string
		Status              *int
	}
	testkit.Must(t, json.Unmarshal([]byte(r.stdout), &entries))
	testkit.Equal(t, len(entries), 2)
	testkit.Equal(t, entries[1].Label+" "+entries[1].CUDA+" "+entries[1].Result, "cuda13 13.0.2 passed")
	testkit.Equal(t, *entries[1].Status, 0)

	testkit.Contains(t, u.try("cuenv", "matrix", "12.4", "--gcc", "15", "--", "env").stderr, "nothing ran")
	testkit.Contains(t, u.try("cuenv", "matrix", "12.4", "--", "no-such-program").stdout, "failed", "command not found")
	u.refused(2, "matrix 12.4,x -- env", "not a version")
	u.refused(2, "matrix 12.4 env", "after --")
}

func TestMatrixInstallsWhatIsMissingAndGoesOn(t *testing.T) {
	u := newUser(t)
	u.channel()
	r := u.try("cuenv", "matrix", "12.2,12.4", "--profile", "minimal", "--", "nvcc")
	testkit.Equal(t, r.status, 1)
	testkit.Contains(t, r.stdout, "no source has cuda 12.2", "nvcc 12.4.1", "passed")
}
