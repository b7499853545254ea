package install

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 50 * time.Millisecond

const (
	// installLock spares two installs from fetching the same files.
	installLock = "install.lock"
	// holdLock is shared by the commands that rely on versions which no project records yet. Pruning waits for them.
	holdLock = "prune.lock"
)

// lock waits for one of the store's locks. The store's wholeness does not rest
// on them, so a file system that has no locks is no failure.
func (in Installer) lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(in.Machine.Store.Root, 0o777); err != nil {
		return nil, unwritable(in.Machine.Store.Root, err)
	}
	lock := in.lockFile(name)
	return in.await(ctx, lock, lock.TryLock, lock.TryLockContext), ctx.Err()
}

// Hold keeps pruning away until it is released. A store that cannot be written needs no such care.
func (in Installer) Hold(ctx context.Context) (release func()) {
	_ = os.MkdirAll(in.Machine.Store.Root, 0o777)
	lock := in.lockFile(holdLock)
	return in.await(ctx, lock, lock.TryRLock, lock.TryRLockContext)
}

func (in Installer) lockFile(name string) *flock.Flock {
	return flock.New(filepath.Join(in.Machine.Store.Root, name), flock.SetPermissions(0o666))
}

func (in Installer) await(ctx context.Context, lock *flock.Flock, try func() (bool, error), wait func(context.Context, time.Duration) (bool, error)) (unlock func()) {
	if held, err := try(); err == nil && !held {
		in.UI.Say("waiting for another cuenv that is changing %s ...", in.Machine.Store.Root)
		_, _ = wait(ctx, lockPoll)
	}
	return func() { _ = lock.Close() }
}
