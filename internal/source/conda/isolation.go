package conda

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"

	"cuenv/internal/scratch"
	"cuenv/shellinit"
)

// environment returns what micromamba runs in. It always adds its prefix to
// ~/.conda/environments.txt, so it gets a stand-in home: links to all that is
// in the real one but that file. Settings and credentials apply, and no trace stays.
func (m micromamba) environment() (env shellinit.Environ, cleanUp func(), err error) {
	home, err := scratch.New(filepath.Join(m.config.Cache, "scratch"))
	if err != nil {
		return nil, nil, err
	}
	cleanUp = func() { _ = os.RemoveAll(home) } // A later run sweeps what stays.
	if err = mirrorDir(m.config.Home, home, ".conda"); err == nil {
		err = mirrorDir(filepath.Join(m.config.Home, ".conda"), filepath.Join(home, ".conda"), "environments.txt")
	}
	if err != nil {
		cleanUp()
		return nil, nil, err
	}
	env = maps.Clone(m.env)
	env["HOME"] = home
	env["MAMBA_ROOT_PREFIX"] = cmp.Or(env["MAMBA_ROOT_PREFIX"], filepath.Join(m.config.Cache, "conda"))
	if bundle := env["SSL_CERT_FILE"]; bundle != "" && env["REQUESTS_CA_BUNDLE"] == "" {
		env["REQUESTS_CA_BUNDLE"] = bundle // The name by which micromamba takes it.
	}
	return env, cleanUp, nil
}

func mirrorDir(from, to, except string) error {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(from) // What cannot be read holds no settings.
	for _, entry := range entries {
		if entry.Name() == except {
			continue
		}
		if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
