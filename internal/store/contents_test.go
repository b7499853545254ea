package store

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/fsutil"
	"cuenv/internal/testkit"
	"cuenv/versions"
)

func TestContentsSurviveWritingAndShowAnyDamage(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		word := rapid.StringOfN(rapid.RuneFrom([]rune("a \t\n\"\\é")), 1, 6, -1)
		contents := Contents{"not\xffutf8": {Link: "\xfe"}}
		for _, name := range rapid.SliceOf(word).Draw(t, "names") {
			contents[name] = Entry{SHA256: "00", Size: rapid.Int64Min(0).Draw(t, "size"), Executable: rapid.Bool().Draw(t, "program")}
		}
		text := contents.String()
		if got, err := parseContents("", text); err != nil || !maps.Equal(got, contents) {
			t.Fatalf("got %v, %v", got, err)
		}
		at := rapid.IntRange(0, len(text)-1).Draw(t, "place")
		for _, damaged := range []string{text[:at], text[:at] + "\x00" + text[at+1:]} {
			if _, err := parseContents("", damaged); !errors.Is(err, fsutil.ErrDamaged) {
				t.Fatalf("%q gave %v", damaged, err)
			}
		}
	})
}

func FuzzContents(f *testing.F) {
	f.Add("file\t00\t1\t\"a\"\nlink\t\"b\"\t\"../c\"\n")
	f.Fuzz(func(t *testing.T, lines string) {
		body := fmt.Sprintf(contentsHeader, contentsFormat) + lines
		contents, _ := parseContents("", body+trailer(body))
		for name := range contents {
			testkit.Equal(t, filepath.IsLocal(name), true)
		}
	})
}

func TestACopyKeepsTheChecksumsOfItsBase(t *testing.T) {
	base, grown := t.TempDir(), filepath.Join(t.TempDir(), "grown")
	for _, name := range []string{"kept", "edited", "purged", "dropped"} {
		testkit.Write(t, filepath.Join(base, name), name)
	}
	testkit.Must(t, Draft{Dir: base}.Seal(t.Context()))
	testkit.Must(t, WriteReceipt(base, Receipt{Hashed: true}, nil))
	testkit.Must(t, errors.Join(os.Remove(base+"/edited"), os.Remove(base+"/purged")))
	testkit.Write(t, base+"/edited", "EDITED")
	testkit.Write(t, base+"/stray", "")

	draft, err := CopyOf(base, grown)
	testkit.Must(t, errors.Join(err, os.Remove(grown+"/dropped")))
	testkit.Write(t, grown+"/new", "new")
	testkit.Must(t, draft.Seal(t.Context()))
	for depth, want := range map[Depth]string{ByChecksum: "[edited is changed purged is missing] [stray]",
		BySize: "[purged is missing] [stray]"} {
		report, err := Verify(t.Context(), versions.Installation{Path: grown}, nil, depth)
		testkit.Must(t, err)
		testkit.Equal(t, fmt.Sprint(report.Damage, report.Added), want)
	}
}

func TestAFailedPublishTakesBackTheTreesBeforeIt(t *testing.T) {
	s, stage := versions.Store{Root: t.TempDir()}, t.TempDir()
	staged := func(version versions.Version, replaces bool) Staged {
		dir := filepath.Dir(testkit.Write(t, filepath.Join(stage, string(version), "file"), "new"))
		return Staged{versions.Installation{Tool: "cuda", Version: version, Path: dir}, replaces}
	}
	old, theirs := testkit.Write(t, s.Dir("cuda", "1")+"/file", "old"), testkit.Write(t, s.Dir("cuda", "3")+"/file", "theirs")
	testkit.Equal(t, Publish(s, []Staged{staged("1", true), staged("2", false), staged("3", false)}) != nil, true)
	testkit.Equal(t, testkit.Read(t, old)+testkit.Read(t, theirs), "oldtheirs")
	testkit.Equal(t, fsutil.Direct.Exists(s.Dir("cuda", "2")), false)
}
