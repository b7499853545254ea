package config

import (
	"maps"
	"path/filepath"
	"testing"

	"cuenv/internal/testkit"
	"cuenv/internal/world"
	"cuenv/shellinit"
)

func load(t *testing.T, text string, env map[string]string) (Config, error) {
	t.Helper()
	home := t.TempDir()
	testkit.Write(t, filepath.Join(home, ".config/cuenv/config.toml"), text)
	all := shellinit.Environ{"HOME": home}
	maps.Copy(all, env)
	return Load(world.New(all))
}

func TestVariablesOverrideTheFile(t *testing.T) {
	c, err := load(t, "\ufeffRoot = '~/store' # big\r\ncache = \"/a\"\r\noffline = true\r\n", map[string]string{"CUENV_CACHE": "/b/"})
	testkit.Must(t, err)
	testkit.Contains(t, c.Home, t.Name())
	testkit.Equal(t, c.Root, filepath.Join(c.Home, "store"))
	testkit.Equal(t, c.Cache, "/b")
	testkit.Equal(t, c.Offline, true)
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"\nroot = 'store'":        `config.toml:2: "store" is not an absolute path`,
		"root = '/a:b'":           "which PATH cannot carry",
		"offline = maybe":         "neither on nor off",
		"micromamba_mirror = 'x'": "is not an address",
		"colour = true":           `unknown key "colour"`,
		"format = 2":              "has format 2",
	} {
		_, err := load(t, text, nil)
		if err == nil {
			t.Fatalf("%q was accepted", text)
		}
		testkit.Contains(t, err.Error(), want)
	}
}
