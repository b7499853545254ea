// Package install is the one sequence that puts tools into the store: lock,
// plan, check space, fetch, unpack beside the target, fix up, test, rename.
// Until the rename nothing is visible, so an install is whole or absent.
package install

import (
	"context"
	"os"

	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/internal/ui"
	"cuenv/versions"
)

// Installer installs into one machine's store.
type Installer struct {
	Machine *tools.Machine
	Sources []source.Source // in order of preference
	UI      *ui.UI
}

// Order is what to make present.
type Order struct {
	Selection versions.Selection
	// OwnCopies passes over linked and found installations of what the arguments name.
	OwnCopies bool
}

// Outcome is what an order came to.
type Outcome struct {
	// Changed lists what was installed or added to.
	Changed []versions.Installation
	// Trial is why the test build failed, if it did. The install stands all the same.
	Trial error
}

// Run installs what the order lacks. With everything present it takes no lock and starts nothing.
func (in Installer) Run(ctx context.Context, order Order) (Outcome, error) {
	if gaps, err := in.gaps(order); err != nil || len(gaps) == 0 {
		return Outcome{}, err
	}
	unlock, err := in.lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	stage, err := newStage(in.Machine.Store)
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(stage)
	defer func() { in.Machine.Pending = nil }()

	// An unpacked toolkit may ask for another gcc than the table foresaw, hence the rounds.
	var all []*job
	for {
		jobs, err := in.plan(ctx, order)
		if err != nil {
			return Outcome{}, err
		}
		if len(jobs) == 0 {
			break
		}
		in.announce(jobs)
		if err := checkSpace(stage, jobs); err != nil {
			return Outcome{}, err
		}
		for _, j := range jobs {
			if err := in.build(ctx, j, stage); err != nil {
				return Outcome{}, err
			}
		}
		all = append(all, jobs...)
	}
	outcome := Outcome{Trial: in.try(ctx, order.Selection, all, stage)}
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	outcome.Changed, err = in.publish(all)
	return outcome, err
}
