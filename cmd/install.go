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
	var locked bool
	c := &cobra.Command{
		Use:   "install [SPEC... | FILE...]",
		Short: "Install versions, or all that this project asks for",
		Long: `Install versions without selecting them. With no SPEC, install all that is
selected here. A SPEC gets cuenv's own copy even if the machine has that version.

Profiles: minimal is the compiler and the runtime; default adds the maths
libraries, NVRTC and the binary tools; full adds debuggers and profilers.
runtime is only the libraries, for running old programs and wheels.

A FILE is read as an archive and never run: a bundle, a CUDA runfile or patch,
NVIDIA's local-repository .deb, Debian's or Ubuntu's toolkit packages, a cuDNN
archive, cudatools, the GPU Computing SDK, AMD's APP SDK, a tar archive of a
gcc, or on Windows NVIDIA's local .exe or .msi.`,
		Example: `  cuenv install                      after cloning a project
  cuenv install --locked             in CI
  cuenv install 12.4 13.0 gcc@11
  cuenv install 12.4 --profile minimal
  cuenv install --with cublas,nvrtc  add to the toolkit in use
  cuenv install ./cuda_5.5.22_linux_64.run
  cuenv install ./*.deb              a distribution's packages, all at once`,
		ValidArgsFunction: orFiles(a.completeSpecs(true)),
		RunE:              a.run(func(ctx context.Context, args []string) error { return a.install(ctx, args, content, locked) }),
	}
	content.addTo(c)
	c.Flags().BoolVar(&locked, "locked", false, "install just what cuenv.lock says, and fail if it is missing or out of date")
	c.MarkFlagsMutuallyExclusive("locked", "profile")
	c.MarkFlagsMutuallyExclusive("locked", "with")
	return c
}

func (a *app) install(ctx context.Context, args []string, flags contentFlags, locked bool) error {
	if locked && len(args) > 0 {
		return usage(fault.WithHint(errors.New("--locked installs what the lock says"), "leave out %s", args[0]))
	}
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
	here, err := a.Select()
	if err != nil {
		return err
	}
	a.NoteProject(here)
	orders, err := a.installOrders(ctx, here, specs, locked)
	if err != nil {
		return err
	}
	for n, order := range orders {
		if len(selectedSpecs(order.Selection)) == 0 {
			return fault.WithHint(errors.New("there is nothing to install: no version is named or selected here"),
				"name one, as in `cuenv install 12.4`; `cuenv list --remote` shows them")
		}
		if orders[n].Selection, err = withContent(order.Selection, content); err != nil {
			return err
		}
		if err := a.checkCompat(ctx, order.Selection, content); err != nil {
			return err
		}
	}
	outcome, activations, err := a.ensureAll(ctx, orders)
	if err != nil {
		return err
	}
	a.NoteHere()
	a.reportChanged(outcome)
	for _, activation := range activations {
		if !slices.ContainsFunc(activation.Active, func(active tools.Active) bool { return slices.Contains(outcome.Changed, active.Installation) }) && (len(orders) > 1 || len(outcome.Changed) == 0) {
			a.ui.Say("already here: %s", activation.Summary())
		}
	}
	return outcome.Trial
}

func (a *app) reportChanged(outcome install.Outcome) {
	for _, i := range outcome.Changed {
		a.ui.Say("%s is installed in %s", tools.Label(i), a.tilde(i.Path))
	}
}

// installOrders gives each spec an order of its own: compilers before toolkits, which may
// then pick them. A version that this project selects is installed as the project wants it.
func (a *app) installOrders(ctx context.Context, here versions.Selection, specs []versions.Spec, locked bool) (orders []install.Order, err error) {
	if len(specs) == 0 {
		order, err := a.checkLock(here, locked)
		return []install.Order{order}, err
	}
	if specs, err = a.settleLatest(ctx, here, specs); err != nil {
		return nil, err
	}
	var compilers, others, libraries []versions.Selection
	var toolkits []versions.Selection // what a library is to suit
	for _, spec := range specs {
		round := versions.Selection{LockFile: here.LockFile, Locked: here.Locked}.With(spec)
		switch {
		case spec.Tool == tools.GCC:
			compilers = append(compilers, round)
		case spec.Tool == tools.CUDA:
			if spec.Version.Matches(here.Choice(spec.Tool).Version) {
				round = here.With(spec)
			}
			round.Components = tools.Content(round.With(specs...)).Components // with what the named libraries load
			others, toolkits = append(others, round), append(toolkits, round)
		case !tools.Named(spec.Tool).PerCUDA:
			others = append(others, round)
		}
	}
	if toolkits == nil {
		here.Components = tools.Content(here.With(specs...)).Components
		toolkits = []versions.Selection{here}
	}
	for _, spec := range specs {
		for _, toolkit := range toolkits {
			if tools.Named(spec.Tool).PerCUDA {
				libraries = append(libraries, toolkit.With(spec))
			}
		}
	}
	for _, round := range slices.Concat(compilers, others, libraries) {
		orders = append(orders, install.Order{Selection: round, OwnCopies: true})
	}
	return orders, nil
}
