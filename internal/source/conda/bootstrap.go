package conda

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"cuenv/internal/download"
	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/host"
)

// The release that cuenv fetches, with its checksums by platform.
const micromambaRelease = "2.9.0-0"

var micromambaSHA256 = map[string]string{
	"linux-64":      "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3",
	"linux-aarch64": "9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7",
}

// program returns the user's micromamba, or else cuenv's own, fetching it if need be.
func (m micromamba) program(ctx context.Context) (string, error) {
	if found := files.FirstProgram(m.env.List("PATH"), "micromamba"); found != "" {
		return found, nil
	}
	own := filepath.Join(m.config.Cache, "micromamba", micromambaRelease, "micromamba")
	if files.IsProgram(own) {
		return own, nil
	}
	m.subdir = subdirs[host.At("").Platform()] // The program is for this machine, whichever the packages are for.
	sum, known := micromambaSHA256[m.subdir]
	if !known {
		return "", fault.WithHint(fmt.Errorf("micromamba is missing, and cuenv knows no checksum for its %s build", m.subdir), "put micromamba on PATH")
	}
	m.ui.Say("fetching micromamba %s (BSD-3-Clause) ...", micromambaRelease)
	url := m.config.MicromambaMirror + "/" + micromambaRelease + "/micromamba-" + m.subdir
	var program []byte // Held back until it is verified.
	_, err := m.client.Fetch(ctx, "micromamba", []download.File{{Name: "micromamba", URL: url, Checksum: sum}}, func(_ int, r io.Reader) (err error) {
		program, err = io.ReadAll(io.LimitReader(r, 256<<20))
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch micromamba: %w", err)
	}
	return own, files.Replace(own, program, 0o777)
}
