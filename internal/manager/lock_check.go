package manager

import (
	"fmt"

	"cuenv/internal/fault"
	"cuenv/internal/install"
	"cuenv/internal/lockfile"
	"cuenv/versions"
)

// lockedEntries returns what a selection's lock holds for this machine.
func (m *Manager) lockedEntries(s versions.Selection) (lockfile.Entries, error) {
	if s.LockFile == "" {
		return nil, nil
	}
	lock, err := lockfile.Read(s.LockFile)
	if err == nil && lock[m.inventory().Host.Platform()] == nil {
		return lockfile.Entries{}, nil
	}
	return lock[m.inventory().Host.Platform()], err
}

// checkLock returns the order for all that is selected here. A lock that is out
// of date is warned of; if strict it is refused, and only the project's files count.
func (m *Manager) checkLock(here versions.Selection, strict bool) (order install.Order, err error) {
	order = install.Order{Selection: here, Strict: strict}
	if here.LockFile == "" {
		if strict {
			err = fault.WithHint(fmt.Errorf("there is no %s here", versions.LockFile), "run `cuenv lock`, and commit it")
		}
		return order, err
	}
	project, err := m.projectSelection()
	if err != nil {
		return order, err
	}
	if project = m.inventory().Narrow(project); strict {
		order.Selection = project
	}
	if order.Lock, err = m.lockedEntries(project); err != nil {
		return order, err
	}
	if reason := (install.Installer{Inventory: m.inventory()}).Outdated(project, order.Lock); reason != "" {
		err = fault.WithHint(fmt.Errorf("%s is out of date: %s", m.Tilde(here.LockFile), reason), "run `cuenv lock`, and commit it")
		if !strict {
			m.ui.Warn(err)
			return order, nil
		}
	}
	return order, err
}
