package cmd

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"cuenv/internal/bundle"
	"cuenv/internal/cache"
	"cuenv/internal/diagnose/explain"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/install"
	"cuenv/internal/source"
	"cuenv/internal/source/conda"
	"cuenv/internal/source/download"
	"cuenv/internal/source/github"
	"cuenv/internal/source/imported"
	"cuenv/internal/source/oldgcc"
	"cuenv/internal/source/redist"
	"cuenv/internal/source/runfile"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// installerFor returns the installer for a platform. For another than this machine's it can only plan.
func (a *app) installerFor(platform string) (installer install.Installer, known bool, err error) {
	if platform == a.Host.Platform() {
		installer, err = a.installer()
		return installer, true, err
	}
	for _, h := range host.Others() {
		if h.Platform() == platform {
			installer, err = a.newInstaller(&tools.Machine{Host: h, Store: versions.Store{Root: h.Root}, Prober: a.Prober})
			return installer, true, err
		}
	}
	return installer, false, nil
}

func (a *app) newInstaller(m *tools.Machine) (install.Installer, error) {
	c := a.Config
	client := &download.Client{
		Cache: cache.Dir(c.Cache).Downloads(), Checksums: filepath.Join(c.Root, "checksums"),
		Offline: c.Offline, UI: a.ui, Pause: 200 * time.Millisecond, Patience: time.Minute,
	}
	forge := conda.New(c, m.Host, a.Env, client)
	archives := &redist.Source{Mirror: c.NVIDIAMirror, Client: client, Host: m.Host}
	runfiles := runfile.Source{Mirror: c.NVIDIAMirror, Client: client, Host: m.Host}
	oldGCC := oldgcc.Source{Mirror: c.GCCMirror, Client: client, Host: m.Host, Support: forge.Support}
	all := []source.Source{forge, archives, runfiles, oldGCC, github.Source{Mirror: c.SamplesMirror, Client: client}}

	forCUDA := []source.Source{forge, archives, runfiles}
	switch {
	case c.Source == conda.Name:
		forCUDA = []source.Source{forge}
	case c.Source == redist.Name:
		forCUDA = []source.Source{archives, runfiles}
	case c.Source != "":
		return install.Installer{}, fault.WithHint(fmt.Errorf("%q is not a source", c.Source), "set CUENV_SOURCE to %s or %s, or unset it", conda.Name, redist.Name)
	case fsutil.FirstProgram(a.Env.List("PATH"), "micromamba") == "":
		forCUDA = []source.Source{archives, forge, runfiles}
	}
	return install.Installer{
		Machine: m, UI: a.ui, Accept: a.acceptTerms,
		Diagnose: func(ctx context.Context, output string, activation *tools.Activation) string {
			return explain.GatherFor(ctx, a.Workspace, activation).Advice(output)
		},
		Import: imported.Files{
			Bundles:    bundle.Importer{Platform: m.Host.Platform(), UI: a.ui},
			Installers: runfile.Importer{Host: m.Host, UI: a.ui, GCC: oldGCC},
		}.Import,
		Sources: func(tool string) []source.Source {
			if tool == tools.CUDA || tool == tools.CuDNN {
				return forCUDA
			}
			return all
		},
	}, nil
}

func (a *app) acceptTerms(ctx context.Context, terms string) bool {
	a.ui.Say("\n%s\n", strings.TrimSpace(terms))
	return a.yes || a.ui.Ask(ctx, "Do you accept this licence?", false)
}
