package shellinit

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

// arrive does what a manager does as it comes, and returns what it does as it goes: put back the very values that it found.
func arrive(env Environ, variable string) (leave func(Environ)) {
	saved := map[string]*string{}
	for name, value := range map[string]string{"PATH": "/other/bin:" + env["PATH"], "CC": "other", variable: "/other"} {
		if saved[name] = env.lookup(name); variable == condaVariable && saved[name] != nil {
			env["BACKUP_"+name], saved["BACKUP_"+name] = env[name], nil
		}
		env[name] = value
	}
	return func(env Environ) {
		for name, value := range saved {
			env.restore(name, value)
		}
	}
}

func TestNothingStaysThatAManagerSavedAndPutBack(t *testing.T) {
	changes := make([]Change, 3)
	for n, name := range []string{"/a", "/b"} {
		changes[n].Prepend("PATH", name)
		changes[n].Set("CC", name+"/gcc")
	}
	testkit.Property(t, func(t *rapid.T) {
		base := drawEnviron(t)
		base["PATH"] = strings.TrimSuffix(base["PATH"], ":/a")
		env, variable := maps.Clone(base), rapid.SampledFrom([]string{"VIRTUAL_ENV", "DIRENV_DIR", condaVariable}).Draw(t, "manager")
		var leave func(Environ)
		var current Change
		for _, move := range rapid.SliceOfN(rapid.IntRange(0, len(changes)), 1, 12).Draw(t, "moves") {
			switch {
			case move < len(changes):
				current = changes[move]
			case leave == nil:
				leave = arrive(env, variable)
			default:
				leave(env)
				leave = nil
			}
			env = current.Maintain(env)
		}
		if leave != nil {
			leave(env)
		}
		if env = (Change{}).Maintain(env); !maps.Equal(env, base) {
			t.Fatalf("got %q back, not %q", env, base)
		}
	})
}
