package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) installCommand() *cobra.Command {
	var content contentFlags
	c := &cobra.Command{
		Use:   "install [SPEC... | FILE...]",
		Short: "Install versions, or all that this project asks for",
		Long: `Install versions without selecting them. With no SPEC, install all that is
selected here. A SPEC gets cuenv's own copy even if the machine has that version.

Profiles: minimal is the compiler and the runtime; default adds the maths
libraries, NVRTC and the binary tools; full adds debuggers and profilers.

A FILE is read as an archive and never run: a CUDA runfile or local-repository
.deb, cudatools, the GPU Computing SDK, AMD's APP SDK, or a tar archive of a gcc.`,
		Example: `  cuenv install                      after cloning a project
  cuenv install 12.4 13.0 gcc@11
  cuenv install 12.4 --profile minimal
  cuenv install --with cublas,nvrtc  add to the toolkit in use
  cuenv install ./cuda_5.5.22_linux_64.run`,
		ValidArgsFunction: orFiles(a.completeSpecs(true)),
		RunE:              a.run(func(ctx context.Context, args []string) error { return a.install(ctx, args, content) }),
	}
	content.addTo(c)
	return c
}

func (a *app) install(ctx context.Context, args []string, flags contentFlags) error {
	if slices.ContainsFunc(args, isFileArgument) {
		if flags.profile != "" || len(flags.with) > 0 {
			return usage(fault.WithHint(errors.New("a file is installed whole"), "leave out --profile and --with"))
		}
		return a.installFiles(ctx, args)
	}
	specs, err := parseSpecs(args, true)
	if err != nil {
		return err
	}
	content, err := flags.parse()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	if specs, err = a.settleLatest(ctx, specs); err != nil {
		return err
	}
	here, err := a.Select()
	if err != nil {
		return err
	}
	var trials []error
	for _, selection := range installRounds(here, specs) {
		if !slices.ContainsFunc(selection.Choices, func(c versions.Choice) bool { return c.Version != versions.System }) {
			return fault.WithHint(errors.New("there is nothing to install: no version is named or selected here"),
				"name one, as in `cuenv install 12.4`; `cuenv list --remote` shows them")
		}
		if selection, err = withContent(selection, content); err != nil {
			return err
		}
		if err := a.checkCompat(ctx, selection, content); err != nil {
			return err
		}
		outcome, err := a.ensure(ctx, install.Order{Selection: selection, OwnCopies: true})
		if err != nil {
			return err
		}
		a.reportInstall(selection, outcome)
		trials = append(trials, outcome.Trial)
	}
	return errors.Join(trials...)
}

// isFileArgument goes by the argument's form first, so that a file named 12.4 cannot stand in for the version.
func isFileArgument(arg string) bool {
	_, err := versions.ParseSpec(arg, tools.Names())
	return err != nil && (strings.Contains(arg, "/") || files.Exists(arg) || slices.Contains([]string{".run", ".deb", ".sh", ".bz2", ".xz", ".gz"}, filepath.Ext(arg)))
}

func (a *app) installFiles(ctx context.Context, paths []string) error {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case !isFileArgument(path):
			return usage(fault.WithHint(errors.New("files and versions cannot be mixed"), "install them in two commands"))
		case err != nil:
			return fault.WithHint(fmt.Errorf("cannot install %s: %w", path, errors.Unwrap(err)), "check the path")
		case info.IsDir():
			return fault.WithHint(fmt.Errorf("%s is a directory", path), "to adopt a toolkit that is unpacked, run `cuenv link`")
		}
	}
	installer, err := a.installer()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	outcome, err := installer.RunFiles(ctx, paths)
	if err != nil {
		return err
	}
	a.syncShims(nil, nil)
	a.reportChanged(outcome)
	return outcome.Trial
}

func (a *app) reportChanged(outcome install.Outcome) {
	for _, i := range outcome.Changed {
		a.ui.Say("%s is installed in %s", i, a.tilde(i.Path))
	}
}

// installRounds gives each spec a selection of its own, other tools before toolkits,
// which may then pick them. A version that this project selects is installed as the project wants it.
func installRounds(here versions.Selection, specs []versions.Spec) []versions.Selection {
	if len(specs) == 0 {
		return []versions.Selection{here}
	}
	var rounds []versions.Selection
	for _, tool := range slices.Backward(tools.Names()) {
		for _, spec := range specs {
			if spec.Tool != tool {
				continue
			}
			round := versions.Selection{}.With(spec)
			if tool == tools.CUDA && spec.Version.Matches(here.Choice(tool).Version) {
				round = here.With(spec)
			}
			rounds = append(rounds, round)
		}
	}
	return rounds
}

func (a *app) reportInstall(selection versions.Selection, outcome install.Outcome) {
	a.reportChanged(outcome)
	if len(outcome.Changed) == 0 {
		a.ui.Say("already here: %s", a.Activate(selection).Summary())
	}
}

// ensure installs what an order lacks, and gives its commands shims.
func (a *app) ensure(ctx context.Context, order install.Order) (install.Outcome, error) {
	installer, err := a.installer()
	if err != nil {
		return install.Outcome{}, err
	}
	outcome, err := installer.Run(ctx, order)
	if err != nil {
		return outcome, err
	}
	var chosen []versions.Installation
	for _, active := range a.Activate(order.Selection).Active {
		if active.PickedFor == "" {
			chosen = append(chosen, active.Installation)
		}
	}
	a.syncShims(chosen, nil)
	return outcome, nil
}
