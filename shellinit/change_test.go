package shellinit

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

func drawChange(t *rapid.T) (c Change) {
	for _, dir := range rapid.SliceOfN(rapid.SampledFrom([]string{"/a", "/b c", "/usr/bin", "/\xff"}), 0, 3).Draw(t, "dirs") {
		c.Prepend(rapid.SampledFrom([]string{"PATH", "LD_LIBRARY_PATH"}).Draw(t, "list"), dir)
	}
	if rapid.Bool().Draw(t, "sets") {
		c.Set("CC", rapid.SampledFrom([]string{"x", "y", "old"}).Draw(t, "CC"))
	}
	return c
}

func drawEnviron(t *rapid.T) Environ {
	env := Environ{"PATH": rapid.SampledFrom([]string{"/usr/bin", "/bin:/usr/bin:/a", "/bin::/usr/bin:"}).Draw(t, "PATH")}
	for _, name := range []string{"LD_LIBRARY_PATH", "CC"} {
		if rapid.Bool().Draw(t, name+" is set") {
			env[name] = rapid.SampledFrom([]string{"", "old", "/a", "\xfe"}).Draw(t, name)
		}
	}
	return env
}

func TestAnyRunOfChangesEqualsTheLastAndUndoes(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		base := drawEnviron(t)
		env := base
		for range rapid.IntRange(1, 5).Draw(t, "changes") {
			c := drawChange(t)
			env = c.Apply(env)
			if fresh := c.Apply(base); !maps.Equal(env, fresh) || !c.InEffect(env) {
				t.Fatalf("got %q, and from a fresh start %q", env, fresh)
			}
			if slices.Contains(env.List("LD_LIBRARY_PATH"), "") {
				t.Fatalf("an empty entry in %q", env["LD_LIBRARY_PATH"])
			}
		}
		if undone := Undo(env); !maps.Equal(undone, base) {
			t.Fatalf("got %q back, not %q", undone, base)
		}
	})
}

func TestEditsInBetweenSurvive(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		want := drawEnviron(t)
		env := maps.Clone(want)
		for range rapid.IntRange(1, 6).Draw(t, "steps") {
			env = drawChange(t).Apply(env)
			edit := rapid.SampledFrom([]func(Environ){
				func(e Environ) { e["PATH"] = "/conda/bin:" + e["PATH"] },
				func(e Environ) { e["PATH"] += ":/mine" },
				func(e Environ) { e["CC"] = "clang" },
				func(e Environ) { delete(e, "CC") },
			}).Draw(t, "edit")
			edit(env)
			edit(want)
		}
		if undone := Undo(env); !maps.Equal(undone, want) {
			t.Fatalf("got %q back, not %q", undone, want)
		}
	})
}

func TestDeactivateDoesNotBringAnOldToolkitBack(t *testing.T) {
	var a, b Change
	a.Prepend("PATH", "/a")
	b.Prepend("PATH", "/b")
	env := a.Apply(Environ{"PATH": "/bin"})
	saved := env["PATH"]
	env["PATH"], env["VIRTUAL_ENV"] = "/venv/bin:"+saved, "/venv"
	env = b.Apply(env)
	env["PATH"] = saved
	delete(env, "VIRTUAL_ENV")
	testkit.Equal(t, b.InEffect(env), false)
	testkit.Equal(t, b.Apply(env)["PATH"], "/b:/bin")
}

func TestAnEntryOfTheUsersSurvivesDeduplication(t *testing.T) {
	var c Change
	c.Prepend("PATH", "/cuda/bin")
	env := c.Apply(Environ{"PATH": "/bin:/cuda/bin"})
	env["PATH"] = "/cuda/bin:/bin" // as zsh's typeset -U leaves it
	testkit.Equal(t, Undo(env)["PATH"], "/cuda/bin:/bin")
}

func TestADamagedJournalIsIgnored(t *testing.T) {
	var c Change
	c.Set("X; id", "1")
	for _, text := range []string{"!", "MQBzZXQ", c.Apply(Environ{})[JournalVariable]} {
		testkit.Equal(t, strings.Join(Undo(Environ{JournalVariable: text, "X; id": "1"}).Pairs(), ","), "X; id=1")
	}
}
