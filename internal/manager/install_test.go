package manager

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/madeup"
	"cuenv/versions"
)

func TestInstallTellsTheNewFromWhatWasThere(t *testing.T) {
	r := newRig(t, "12.4.1", "13.0.2")
	r.Stored("cuda/12.4.1")
	_, err := r.in("").Install(t.Context(), InstallRequest{})
	r.fails(err, "nothing to install")
	_, err = r.in("").Install(t.Context(), InstallRequest{Specs: r.specs("13 14"), Content: minimal})
	r.fails(err, "no source has cuda 14")
	testkit.Equal(t, r.stored(), "12.4.1")

	result, err := r.in("").Install(t.Context(), InstallRequest{Specs: r.specs("12.4 13"), Content: minimal})
	testkit.Must(t, err)
	testkit.Equal(t, fmt.Sprint(result.Changed, result.AlreadyHere), "[cuda 13.0.2] [cuda 12.4.1]")
	testkit.Equal(t, fsutil.Direct.LinkTarget(r.Path("bin/nvcc")) != "", true)
}

func TestCompilersAreInstalledFirstAndLibrariesForEachToolkit(t *testing.T) {
	var got []string
	for _, s := range selectionsFor(versions.Selection{}, madeup.Specs(t, "cudnn@9 12 gcc@11 13")) {
		got = append(got, fmt.Sprint(selectedSpecs(s), s.Components))
	}
	want := "[gcc@11] []; [12] [cublas nvrtc]; [13] [cublas nvrtc]; [12 cudnn@9] [cublas nvrtc]; [13 cudnn@9] [cublas nvrtc]"
	testkit.Equal(t, strings.Join(got, "; "), want)
}

func TestABundleInstallsOnAMachineWithNoSource(t *testing.T) {
	r, other := newRig(t, "12.4.1"), newRig(t)
	r.use("p", "12.4", InProject)
	_, err := r.in("p").Bundle(t.Context(), BundleRequest{Path: r.Write("notes", "mine"), NoCompiler: true})
	r.fails(err, "is in the way")
	_, err = r.in("p").Bundle(t.Context(), BundleRequest{Path: r.Path("b"), NoCompiler: true})
	testkit.Must(t, err)
	result, err := other.in("").InstallFiles(t.Context(), []string{r.Path("b")})
	testkit.Must(t, errors.Join(err, result.Trial))
	testkit.Equal(t, other.stored(), "12.4.1")
}

func TestVerifyReportsAndThenRepairs(t *testing.T) {
	r := newRig(t, "12.4.1")
	testkit.Must(t, os.Remove(r.use("p", "12.4", InProject).Chosen[0].Installation.Path+"/bin/nvcc"))
	for _, step := range []struct {
		repair bool
		want   string
	}{
		{false, "[bin/nvcc is missing] false cuda 12.4.1 is damaged"},
		{true, "[bin/nvcc is missing] true <nil>"},
		{false, "[] false <nil>"},
	} {
		result, err := r.in("").Verify(t.Context(), VerifyRequest{Repair: step.repair})
		testkit.Must(t, err)
		testkit.Equal(t, fmt.Sprint(result.Trees[0].Damage, result.Trees[0].Repaired, result.Failure), step.want)
	}
}

func TestMatrixPassesFailsAndSkips(t *testing.T) {
	r := newRig(t, "12.4.1", "13.0.2")
	command := r.Write("check", "#!/bin/sh\n[ \"$"+LabelVariable+"\" = cuda12.4-gcc12 ]\n")
	r.GCC("-14", "14.2.0")
	runs, err := r.in("").Matrix(t.Context(), MatrixRequest{
		Toolkits: r.specs("12.4 13.0"), Compilers: r.specs("gcc@12 gcc@14"), Content: minimal, Command: []string{command},
	})
	testkit.Must(t, err)
	var verdicts []Verdict
	for _, run := range runs {
		verdicts = append(verdicts, run.Result)
	}
	testkit.Equal(t, fmt.Sprint(verdicts), "[passed skipped failed skipped]")
	r.fails(runs.Failure(), "1 of 2 runs failed")
	r.fails(runs[1:2].Failure(), "nothing ran")
}

// The system's gcc 12 fails with 12.1 only on pybind11, and this machine can get no other.
func TestAnInstallGoesOnWithoutACompilerThatFewProjectsNeed(t *testing.T) {
	r := newRig(t, "12.1.1")
	r.use("p", "12.1", InProject)
	testkit.Equal(t, strings.Count(r.said.String(), "going on without gcc 11, although the system's 12.2.0 fails on pybind11"), 1)
	_, err := r.in("p").Lock(t.Context(), LockRequest{})
	testkit.Must(t, err)

	r.said.Reset()
	_, err = r.in("p").Install(t.Context(), InstallRequest{Locked: true})
	testkit.Must(t, err)
	testkit.Lacks(t, r.said.String(), "gcc")
	current, err := r.in("p").Current()
	testkit.Must(t, errors.Join(append(current.Notices, err, current.Failure)...))
}
