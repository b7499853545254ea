package manager

import (
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
)

func TestUseInstallsAndRecordsInItsScope(t *testing.T) {
	r := newRig(t, "12.4.1", "13.0.2")
	chosen := r.use("p", "12.4", InProject).Chosen[0]
	testkit.Equal(t, chosen.Installation.Path, r.Store.Dir("cuda", "12.4.1"))
	testkit.Equal(t, testkit.Read(t, chosen.File), "cuda = \"12.4\"\nprofile = \"minimal\"\n")

	result := r.use("p", "13", Everywhere)
	testkit.Contains(t, testkit.Read(t, r.Store.GlobalFile()), `cuda = "13"`)
	testkit.Equal(t, result.Overridden[0].SetBy, chosen.File)

	result = r.use("q", "12.4", InShell)
	testkit.Equal(t, result.Chosen[0].File, "")
	testkit.Equal(t, len(fsutil.Direct.Glob(r.Path("q"), "*")), 0)
}

func TestUseRecordsNothingIfTheInstallFails(t *testing.T) {
	r := newRig(t, "12.4.1")
	_, err := r.in("p").Use(t.Context(), UseRequest{Specs: r.specs("12.5")})
	r.fails(err, "no source has cuda 12.5", "12.4.1")
	testkit.Equal(t, fsutil.Direct.Exists(r.Path("p/cuenv.toml")), false)
}

func TestLatestIsTheNewestThatRunsHere(t *testing.T) {
	r := newRig(t, "12.4.1", "13.0.2")
	testkit.Equal(t, r.use("p", "latest", InProject).Chosen[0].Version, "13.0")
	r.GPU("NVIDIA GeForce GTX 1080", "0x1b80", "580.95.05")
	result := r.use("p", "latest", InProject)
	testkit.Equal(t, result.Chosen[0].Version, "12.4")
	testkit.Equal(t, result.Unfit, nil)
	r.fails(r.use("p", "13", InProject).Unfit, "GTX 1080")
}

func TestUseKeepsALockCurrentAndInstallHoldsToIt(t *testing.T) {
	r := newRig(t, "12.4.1", "13.0.2")
	_, err := r.in("p").Lock(t.Context(), LockRequest{})
	r.fails(err, "no project here")
	r.Write("p/cuenv.toml", "cuda = \"12.4\"\nprofile = \"minimal\"\n")
	lock, err := r.in("p").Lock(t.Context(), LockRequest{})
	testkit.Must(t, err)
	r.fails(lock.Missing[0], "cuda 12.4.1 is not installed")

	testkit.Equal(t, r.use("p", "13", InProject).UpdatedLock, lock.Path)
	testkit.Contains(t, testkit.Read(t, lock.Path), `cuda = "13.0.2"`)
	r.Write("p/cuenv.toml", "cuda = \"12.4\"\n")
	_, err = r.in("p").Install(t.Context(), InstallRequest{Locked: true})
	r.fails(err, "out of date")
}
