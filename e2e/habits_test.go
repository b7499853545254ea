package e2e

import (
	"testing"

	"cuenv/internal/testkit"
)

func TestTheCommandsOfPyenvAndNvmLeadSomewhere(t *testing.T) {
	u := newUser(t)
	u.stored("12.4.1")
	testkit.Contains(t, u.cuenv("--help").stdout, "Choose a toolkit:\n", "Find what is wrong:\n")
	testkit.Contains(t, u.cuenv("versions").stdout, "12.4.1")
	u.refused(2, "local 12.4", "run `cuenv use 12.4`")
	u.refused(2, "global 12.4", "run `cuenv use 12.4 --global`")
	u.refused(2, "shell", "`cuenv use VERSION --shell`")
	u.cuenv("rm 12.4.1")
	testkit.Lacks(t, u.cuenv("ls").stdout, "12.4.1")
}

func TestMatrixJobsRunTogetherAndKeepTheirOutputApart(t *testing.T) {
	u := newUser(t)
	u.stored("12.4.1")
	u.stored("13.0.2")
	// Each waits until the other has started.
	const script = `me=$CUENV_MATRIX_LABEL; echo "$me starts"; : >$me; n=0
until test -e cuda12.4 && test -e cuda13.0; do n=$((n+1)); test $n -lt 600 || exit 9; sleep 0.1; done
printf "$me ends" >&2; test $me = cuda12.4`
	r := u.try("cuenv", "matrix", "12.4,13.0", "--profile", "minimal", "--jobs", "2", "--", "sh", "-c", script)
	testkit.Equal(t, r.status, 1)
	testkit.Contains(t, r.stdout, "== cuda12.4: passed\ncuda12.4 starts\ncuda12.4 ends\n",
		"== cuda13.0: failed\ncuda13.0 starts\ncuda13.0 ends\n")
	u.refused(2, "matrix 12.4 --jobs 0 -- true", "from 1 up")
}
