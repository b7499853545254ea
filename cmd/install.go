package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/install"
	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) installCommand() *cobra.Command {
	var content contentFlags
	c := &cobra.Command{
		Use:   "install [SPEC...]",
		Short: "Install versions, or all that this project asks for",
		Long: `Install versions without selecting them. With no SPEC, install all that is
selected here. A SPEC gets cuenv's own copy even if the machine has that version.

Profiles: minimal is the compiler and the runtime; default adds the maths
libraries, NVRTC and the binary tools; full adds debuggers and profilers.`,
		Example: `  cuenv install                      after cloning a project
  cuenv install 12.4 13.0 gcc@11
  cuenv install 12.4 --profile minimal
  cuenv install --with cublas,nvrtc  add to the toolkit in use`,
		ValidArgsFunction: a.completeSpecs(true),
		RunE:              a.run(func(ctx context.Context, args []string) error { return a.install(ctx, args, content) }),
	}
	content.addTo(c)
	return c
}

func (a *app) install(ctx context.Context, args []string, flags contentFlags) error {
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
		outcome, err := a.ensure(ctx, install.Order{Selection: selection, OwnCopies: true})
		if err != nil {
			return err
		}
		a.reportInstall(selection, outcome)
		trials = append(trials, outcome.Trial)
	}
	return errors.Join(trials...)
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
			round := versions.Selection{Choices: []versions.Choice{{Spec: spec, Origin: versions.FromArgument}}}
			if tool == tools.CUDA && spec.Version.Matches(here.Choice(tool).Version) {
				round = here.With(spec)
			}
			rounds = append(rounds, round)
		}
	}
	return rounds
}

func (a *app) reportInstall(selection versions.Selection, outcome install.Outcome) {
	for _, i := range outcome.Changed {
		a.ui.Say("%s is installed in %s", i, a.tilde(i.Path))
	}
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

// settleLatest turns "latest" into the newest series that can be had, so that a project does not drift.
func (a *app) settleLatest(ctx context.Context, specs []versions.Spec) ([]versions.Spec, error) {
	for i, spec := range specs {
		if spec.Version != versions.Latest {
			continue
		}
		remote, err := a.remoteVersions(ctx, spec.Tool)
		if err != nil {
			return nil, err
		}
		if len(remote) > 0 {
			specs[i].Version = tools.Named(spec.Tool).Series(remote[0].Version)
		}
	}
	return specs, nil
}
