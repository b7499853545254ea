package cmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/host"
	"cuenv/internal/lockfile"
	"cuenv/internal/tools"
	"cuenv/versions"
)

type lockOptions struct {
	upgrade   bool
	platforms []string
}

func (a *app) lockCommand() *cobra.Command {
	var o lockOptions
	c := &cobra.Command{
		Use:   "lock",
		Short: "Fix this project's exact versions and checksums in cuenv.lock",
		Long: `Write cuenv.lock beside the project file: for each tool and platform, the source,
the packages and their checksums. What is locked already stays while the project
still asks for it; otherwise what is installed is taken, or else the newest.`,
		Example: `  cuenv lock
  cuenv lock --upgrade                     take the newest that the project allows
  cuenv lock --platform windows-x86_64     lock for another machine too`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error { return a.lock(ctx, o) }),
	}
	c.Flags().BoolVar(&o.upgrade, "upgrade", false, "ask the sources afresh, whatever is locked or installed")
	c.Flags().StringSliceVar(&o.platforms, "platform", nil, "add platforms, out of "+strings.Join(platformNames(), ", "))
	completeFlag(c, "platform", platformNames())
	return c
}

func platformNames() (names []string) {
	for _, h := range host.Others() {
		names = append(names, h.Platform())
	}
	return names
}

func (a *app) lock(ctx context.Context, o lockOptions) error {
	for _, platform := range o.platforms {
		if !slices.Contains(platformNames(), platform) {
			return usage(fault.WithHint(fmt.Errorf("%.40q is not a platform", platform), "the platforms are %s", strings.Join(platformNames(), ", ")))
		}
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	path, changed, err := a.writeLock(ctx, o)
	if err != nil {
		return err
	}
	if changed {
		a.ui.Say("wrote %s", a.tilde(path))
	} else {
		a.ui.Say("%s is up to date", a.tilde(path))
	}
	here, err := a.Select()
	for _, problem := range a.Activate(here).Problems {
		a.ui.Warn(problem)
	}
	return err
}

// projectSelection returns what the project's files ask for, which is the same for a whole team.
// A global toolkit counts only where they name none, since it then decides the build of a library.
func (a *app) projectSelection() (versions.Selection, error) {
	selector := a.Selector()
	selector.Getenv = nil
	withGlobal, err := selector.Select(a.Dir)
	if err != nil || withGlobal.Choice(tools.CUDA).Origin == versions.FromGlobal {
		return withGlobal, err
	}
	selector.GlobalFile = ""
	return selector.Select(a.Dir)
}

// errOvertaken says that another command changed the project while its lock was being worked out.
var errOvertaken = errors.New("other commands keep changing the project")

// writeLock asks the sources without holding up other commands, and so starts again if one of them got in between.
func (a *app) writeLock(ctx context.Context, o lockOptions) (path string, changed bool, err error) {
	const attempts = 20
	for range attempts {
		if path, changed, err = a.writeLockOnce(ctx, o); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return path, changed, err
}

func (a *app) writeLockOnce(ctx context.Context, o lockOptions) (path string, changed bool, err error) {
	project, err := a.projectSelection()
	if err != nil {
		return "", false, err
	}
	if project.Project == "" {
		return "", false, fault.WithHint(errors.New("there is no project here to lock"), "run `cuenv use VERSION` first")
	}
	a.NoteProject(project)
	path = filepath.Join(project.Project, versions.LockFile)
	if err := a.CheckWrites(project.Project, versions.LockFile); err != nil {
		return path, false, err
	}
	before, _ := os.ReadFile(path) // Reading it below reports a failure.
	lock, err := lockfile.Read(path)
	if fsutil.Absent(err) {
		lock = lockfile.Lock{}
	} else if err != nil {
		return path, false, err
	}
	asked := append([]string{a.Host.Platform()}, o.platforms...)
	for _, platform := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(asked, slices.Collect(maps.Keys(lock)))))) {
		installer, known, err := a.installerFor(platform)
		if err != nil {
			return path, false, err
		} else if !known {
			continue // A later cuenv's; it stays as it is.
		}
		entries, err := installer.Resolve(ctx, installer.Machine.Narrow(project), lock[platform], o.upgrade)
		if err == nil {
			lock[platform] = entries
		} else if err = fmt.Errorf("cannot lock for %s: %w", platform, err); slices.Contains(asked, platform) || ctx.Err() != nil {
			return path, false, err
		} else {
			a.ui.Warn(fault.WithHint(err, "its entries stay as they were; run `cuenv lock` on such a machine"))
		}
	}
	err = fsutil.Editing(project.Project, func() error {
		text, _ := os.ReadFile(path)
		if now, err := a.projectSelection(); err != nil || !reflect.DeepEqual(now, project) || !bytes.Equal(text, before) {
			return errOvertaken
		}
		changed, err = lock.Write(path)
		return err
	})
	return path, changed, err
}

// hasLock reports whether the project that a choice made here belongs to has a lock.
func (a *app) hasLock() bool {
	return fsutil.Exists(filepath.Join(versions.ProjectDir(a.Dir, a.Config.Home), versions.LockFile))
}

func (a *app) keepLockCurrent(ctx context.Context) error {
	path, changed, err := a.writeLock(ctx, lockOptions{})
	if changed && err == nil {
		a.ui.Say("updated %s", a.tilde(path))
	}
	return err
}
