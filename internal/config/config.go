// Package config reads the settings that belong to the user rather than to a
// project: config.toml, and the variables that override its keys.
package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/tomlfile"
	"cuenv/internal/world"
)

const format = 1

// NVIDIAServer is the prefix that a mirror replaces.
const NVIDIAServer = "https://developer.download.nvidia.com"

// Config holds the user's settings. Its paths are absolute.
type Config struct {
	Home             string
	Root             string
	SharedRoots      []string
	Cache            string
	ShimDir          string
	HostRoot         string
	Source           string
	MicromambaMirror string
	NVIDIAMirror     string
	GCCMirror        string
	SamplesMirror    string
	Offline          bool
}

// setting is a key of config.toml; its variable is CUENV_ and the key in capitals.
type setting struct {
	key string
	set func(value string) error
}

func (c *Config) settings() []setting {
	return []setting{
		{"root", c.path(&c.Root)},
		{"shared_roots", c.paths(&c.SharedRoots)},
		{"cache", c.path(&c.Cache)},
		{"shim_dir", c.path(&c.ShimDir)},
		{"host_root", c.path(&c.HostRoot)},
		{"source", func(value string) error { c.Source = strings.ToLower(value); return nil }},
		{"micromamba_mirror", address(&c.MicromambaMirror)},
		{"nvidia_mirror", address(&c.NVIDIAMirror)},
		{"gcc_mirror", address(&c.GCCMirror)},
		{"samples_mirror", address(&c.SamplesMirror)},
		{"offline", toggle(&c.Offline)},
	}
}

// Load reads the settings.
func Load(w world.World) (Config, error) {
	dirs := dirsOf(w.Getenv)
	c := Config{
		Home:             dirs.home,
		Root:             filepath.Join(dirs.data, "cuenv"),
		Cache:            filepath.Join(dirs.cache, "cuenv"),
		ShimDir:          filepath.Join(dirs.home, "bin"),
		HostRoot:         filepath.VolumeName(dirs.home) + string(filepath.Separator),
		NVIDIAMirror:     NVIDIAServer,
		GCCMirror:        "https://s3.amazonaws.com/compiler-explorer/opt",
		SamplesMirror:    "https://github.com/NVIDIA/cuda-samples/archive/refs/tags",
		MicromambaMirror: "https://github.com/mamba-org/micromamba-releases/releases/download",
	}
	if err := c.readFile(w.Files, filepath.Join(dirs.config, "cuenv", "config.toml")); err != nil {
		return Config{}, err
	}
	for _, s := range c.settings() {
		name := "CUENV_" + strings.ToUpper(s.key)
		getenv := w.Getenv
		if strings.HasSuffix(s.key, "_mirror") {
			getenv = w.Secret
		}
		if value := getenv(name); value != "" {
			if err := s.set(value); err != nil {
				return Config{}, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return c, nil
}

func (c *Config) readFile(files fsutil.View, path string) error {
	text, err := files.ReadText(path)
	if fsutil.Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return tomlfile.Parse(path, tomlfile.Tidy(text), format, func(e tomlfile.Entry) error {
		var keys []string
		for _, s := range c.settings() {
			if s.key == e.Key {
				value, err := e.Text()
				if list, listErr := e.List(); listErr == nil && s.key == "shared_roots" {
					value, err = strings.Join(list, string(filepath.ListSeparator)), nil
				}
				if err != nil {
					return err
				}
				return s.set(strings.TrimSpace(value))
			}
			keys = append(keys, s.key)
		}
		return fault.WithHint(fmt.Errorf("unknown key %.60q", e.Key), "the keys are %s", strings.Join(keys, ", "))
	})
}

func (c *Config) path(field *string) func(string) error {
	return func(value string) error {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(value), "~/"); ok {
			value = filepath.Join(c.Home, rest)
		}
		if !filepath.IsAbs(value) {
			return fault.WithHint(fmt.Errorf("%q is not an absolute path", value), "start it with / or ~/")
		}
		if strings.ContainsRune(value, filepath.ListSeparator) {
			return fault.WithHint(fmt.Errorf("%q holds %q, which PATH cannot carry", value, filepath.ListSeparator), "choose another directory")
		}
		*field = filepath.Clean(value)
		return nil
	}
}

func (c *Config) paths(field *[]string) func(string) error {
	return func(value string) error {
		*field = nil
		for _, entry := range filepath.SplitList(value) {
			if entry = strings.TrimSpace(entry); entry == "" {
				continue
			}
			if err := c.path(&entry)(entry); err != nil {
				return err
			}
			*field = append(*field, entry)
		}
		return nil
	}
}

func address(field *string) func(string) error {
	return func(value string) error {
		scheme, _, _ := strings.Cut(strings.ToLower(value), "://")
		if !slices.Contains([]string{"https", "http", "file"}, scheme) {
			// The value may hold a password.
			return fault.WithHint(errors.New("that is not an address"), "start it with https://, http:// or file://")
		}
		*field = strings.TrimRight(value, "/")
		return nil
	}
}

func toggle(field *bool) func(string) error {
	return func(value string) error {
		word := strings.ToLower(value)
		*field = slices.Contains([]string{"1", "true", "yes", "on"}, word)
		if !*field && !slices.Contains([]string{"0", "false", "no", "off"}, word) {
			return fault.WithHint(fmt.Errorf("%q is neither on nor off", value), "write 1 or 0")
		}
		return nil
	}
}
