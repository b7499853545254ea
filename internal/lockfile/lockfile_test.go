package lockfile

import (
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/store"
	"cuenv/internal/testkit"
	"cuenv/versions"
)

func drawLock(t *rapid.T) Lock {
	name := rapid.StringMatching(`[a-z0-9_][a-zA-Z0-9_.+-]{0,12}`)
	packages := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) store.Package {
		return store.Package{
			Name: name.Draw(t, "name"), Version: name.Draw(t, "version"), Build: rapid.OneOf(name, rapid.Just("")).Draw(t, "build"),
			SHA256: rapid.StringMatching(`[0-9a-f]{64}`).Draw(t, "sum"),
		}
	}), 1, 4, func(p store.Package) string { return p.Name })
	entry := rapid.Custom(func(t *rapid.T) Entry {
		return Entry{Version: versions.Version(rapid.StringMatching(`[1-9]\.[1-9]0?`).Draw(t, "version")),
			Source: name.Draw(t, "source"), Packages: packages.Draw(t, "packages")}
	})
	lock := Lock{}
	for _, platform := range rapid.SliceOfN(rapid.SampledFrom([]string{"linux-x86_64", "windows-x86_64"}), 1, 2).Draw(t, "platforms") {
		lock[platform] = rapid.MapOfN(rapid.SampledFrom([]string{"cuda", "gcc", "cuda-sdk"}), entry, 1, 3).Draw(t, "entries")
	}
	return lock
}

func TestALockReadsBackAsItWasWritten(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := drawLock(t).String()
		if read, err := parse("cuenv.lock", text); err != nil || read.String() != text {
			t.Fatalf("%v:\n%s\nbecame\n%s", err, text, read)
		}
	})
}

func TestWhateverParsesHoldsOnlyPlainNames(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := drawLock(t).String()
		at := rapid.IntRange(0, len(text)).Draw(t, "at")
		lock, _ := parse("cuenv.lock", text[:at]+rapid.SampledFrom([]string{"/", "://", " ", "../", `\n`, "="}).Draw(t, "insert")+text[at:])
		for _, entries := range lock {
			for tool, e := range entries {
				for _, p := range e.Packages {
					if joined := tool + string(e.Version) + e.Source + p.Name + p.Version + p.Build + p.SHA256; PlainName(joined) != joined {
						t.Fatalf("%q got through", joined)
					}
				}
			}
		}
	})
}
