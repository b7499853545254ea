package vendorfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/versions"
)

// Main returns the directory of all that is not samples.
func (c *Contents) Main() string { return c.path(mainDir) }

// HasToolkit reports whether the installer held nvcc.
func (c *Contents) HasToolkit() bool {
	return fsutil.Direct.Exists(cuda.HomeAt(fsutil.Direct, c.Main()).NVCC())
}

// HasTools reports whether it held only additions to a toolkit.
func (c *Contents) HasTools() bool {
	return !c.HasToolkit() && fsutil.Direct.Exists(c.path(mainDir, "extras", "CUPTI"))
}

// Version returns the version that the installer's names tell, if it starts with series.
func (c *Contents) Version(series versions.Version) versions.Version {
	number := regexp.MustCompile(`\d+(\.\d+)+`)
	for _, name := range c.names {
		for _, text := range number.FindAllString(name, -1) {
			if v, err := versions.ParseVersion(text); err == nil && v.Matches(series) {
				return v
			}
		}
	}
	return ""
}

// ToolkitVersion trusts the toolkit's files. Old ones give only major and minor, and then a name may add the rest.
func (c *Contents) ToolkitVersion() versions.Version {
	own := cuda.HomeAt(fsutil.Direct, c.Main()).Version()
	if own != own.Truncate(2) {
		return own
	}
	return cmp.Or(c.Version(cmp.Or(own, versions.Latest)), own)
}

// ArrangeToolkit checks the unpacked toolkit, and adds the links that the vendor's script would have made.
func (c *Contents) ArrangeToolkit() error {
	home := cuda.HomeAt(fsutil.Direct, c.Main())
	if !c.HasToolkit() {
		return c.NothingKnown()
	}
	if err := c.host.CheckProgram(home.NVCC()); err != nil {
		return err
	}
	if err := home.LinkTargets(); err != nil {
		return err
	}
	return home.LinkLibraryNames()
}

// SamplesRoot returns the directory whose makefile builds all the samples, or "".
// How many directories wrap it differs between releases.
func (c *Contents) SamplesRoot() string {
	root := ""
	_ = filepath.WalkDir(c.path(samplesDir), func(path string, entry fs.DirEntry, err error) error { // No such directory means no samples.
		if err == nil && entry.Name() == "Makefile" && (root == "" || strings.Count(path, "/") <= strings.Count(root, "/")) {
			root = filepath.Dir(path)
		}
		return err
	})
	return root
}

// NothingKnown explains an installer that held no tool.
func (c *Contents) NothingKnown() error {
	if c.repository && !c.packages {
		advice := "`cuenv install VERSION`, with a version from `cuenv list --remote`"
		if v := c.Version(versions.Latest); v.Compare("3") > 0 { // cuda-keyring has a number of its own.
			advice = "`cuenv install " + string(v.Truncate(2)) + "`"
		}
		return fault.WithHint(errors.New("it only adds NVIDIA's network repository to apt, and holds no toolkit"), "run %s", advice)
	}
	if c.windowsProgram {
		return fault.WithHint(errors.New("it holds no toolkit; it may be a driver, or an installer that fetches its parts"),
			"take the installer that NVIDIA calls \"exe (local)\", or run `cuenv install VERSION`")
	}
	if len(fsutil.Direct.Glob(c.Main(), "bin/nvcc*")) > 0 {
		return fault.WithHint(fmt.Errorf("it holds a toolkit for another system than %s", c.host.Platform()),
			"get the installer for this machine")
	}
	return fault.WithHint(errors.New("it holds no toolkit, samples, SDK or gcc that cuenv knows"),
		"see `cuenv install --help` for the files that can be installed")
}
