package e2e

import (
	"strings"
	"testing"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/internal/testkit/pack"
)

func bundled(t *testing.T) (u *user, bundle string) {
	t.Helper()
	u = newUser(t).in("p")
	u.serve()
	u.fakeRelease("12.4.1")
	u.cuenv("use 12.4 --profile minimal --with cusparse")
	u.cuenv("lock")
	u.cuenv("bundle --no-gcc ../p.bundle")
	return u, u.path("p.bundle")
}

func TestABundleInstallsUnderAnotherHome(t *testing.T) {
	u, bundle := bundled(t)
	other := u.colleague().unplugged()
	other.cuenv("install " + bundle)
	other.cuenv("install --locked")
	home := other.environ("")["CUDA_HOME"]
	testkit.Equal(t, testkit.Read(t, home+"/pkg-config/cudart.pc"), "cudaroot="+home+"\n")
	testkit.Equal(t, other.run(other.path("bin/nvcc")).stdout, "nvcc 12.4.1\n")
	testkit.Contains(t, other.cuenv("install "+bundle).stderr, "is installed already")

	u.cuenv("use 12.4 --with cublas")
	u.cuenv("bundle --no-gcc " + bundle)
	other.cuenv("install " + bundle)
	testkit.Equal(t, fsutil.Direct.Exists(home+"/include/cublas_v2.h") && fsutil.Direct.Exists(home+"/include/cusparse.h"), true)

	u.refused(1, "bundle cuenv.toml", "is in the way")
	u.in("nothing").refused(1, "bundle x", "nothing to pack")
}

func TestABadBundleIsRefusedAndNothingChanges(t *testing.T) {
	u, bundle := bundled(t)
	good, other := testkit.Read(t, bundle), newUser(t)
	forged := func(platform, receipt string, more pack.Files) string {
		manifest := pack.Files{"cuenv-bundle.json": `{"format": 1, "platform": "` + platform +
			`", "trees": [{"receipt": ` + receipt + `}]}`}.Tar()
		return manifest[:len(manifest)-1024] + more.Tar() // Less the end mark.
	}
	const cuda = `{"tool": "cuda", "version": "12.4.1"}`
	cases := map[string]string{
		good[:len(good)-3]:                 "the bundle is damaged",
		good[:20]:                          "the bundle is damaged",
		forged("linux-aarch64", cuda, nil): `a bundle for "linux-aarch64", and this machine is linux-x86_64`,
		forged("linux-x86_64", `{"tool": "../../bin", "version": "1"}`, nil):       "is not a tool",
		forged("linux-x86_64", `{"tool": "cuda", "version": "../../x"}`, nil):      "not an exact version",
		forged("linux-x86_64", cuda, pack.Files{"0/../../../../escaped": "text"}):  "points outside the archive",
		forged("linux-x86_64", cuda, pack.Files{"0": "-> " + other.system("usr")}): "not a directory of the archive",
		pack.Files{"cuenv-bundle.json": `{"format": 2}`}.Tar():                     "upgrade cuenv",
	}
	for at := 30; at < len(good); at += len(good) / 12 {
		cases[good[:at]+string([]byte{^good[at]})+good[at+1:]] = "damaged"
	}
	for data, cause := range cases {
		other.write("bad.bundle", data)
		other.refused(1, "install bad.bundle", cause)
		testkit.Equal(t, other.tree(other.store().Root), "")
	}
	testkit.Equal(t, strings.Contains(good, u.home), false)
}
