package conda

import (
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"cuenv/internal/cache"
	"cuenv/internal/fsutil"
	"cuenv/internal/fsutil/scratch"
	"cuenv/shellinit"
)

// environment returns what micromamba runs in. It always adds its prefix to
// ~/.conda/environments.txt, so it gets a stand-in home: links to all that is
// in the real one but that file. Settings and credentials apply, and no trace stays.
func (m micromamba) environment() (env shellinit.Environ, cleanUp func(), err error) {
	home, err := scratch.New(cache.Dir(m.config.Cache).Scratch())
	if err != nil {
		return nil, nil, err
	}
	cleanUp = func() { _ = scratch.Remove(home) } // A later run sweeps what stays.
	if err = mirrorDir(m.config.Home, home, ".conda"); err == nil {
		err = mirrorDir(filepath.Join(m.config.Home, ".conda"), filepath.Join(home, ".conda"), "environments.txt")
	}
	// micromamba ignores SSL_CERT_FILE. This file ranks below ~/.condarc, so the user's own ssl_verify wins.
	if rc := filepath.Join(home, ".conda", "condarc"); err == nil && m.env["SSL_CERT_FILE"] != "" && !fsutil.Direct.Exists(rc) {
		err = os.WriteFile(rc, []byte("ssl_verify: "+strconv.Quote(m.env["SSL_CERT_FILE"])+"\n"), 0o600)
	}
	if err != nil {
		cleanUp()
		return nil, nil, err
	}
	env = maps.Clone(m.env)
	env["HOME"] = home
	if env["MAMBA_ROOT_PREFIX"] == "" {
		env["MAMBA_ROOT_PREFIX"] = cache.Dir(m.config.Cache).ClaimConda()
	}
	// Those of NVIDIA's old packages only print the licence. This is a variable because older releases lack the flag.
	env["MAMBA_SKIP_RUN_LINK_SCRIPTS"] = "true"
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
