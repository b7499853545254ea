package install

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"cuenv/internal/fault"
	"cuenv/internal/ui"
)

// spaceFactor covers a download and what it unpacks to.
const spaceFactor = 4

const spaceHint = "free some space, try --profile minimal, or set CUENV_ROOT and CUENV_CACHE to a larger disk"

// checkSpace refuses early what would fill the disk that holds stage.
func checkSpace(stage string, packedSize int64) error {
	var disk unix.Statfs_t
	if _ = unix.Statfs(stage, &disk); disk.Blocks == 0 { // Some network file systems do not say.
		return nil
	}
	needed, free := spaceFactor*packedSize, int64(disk.Bavail)*int64(disk.Bsize) //nolint:unconvert // Bsize is narrower on 32-bit machines.
	if free < needed {
		root := filepath.Dir(filepath.Dir(stage))
		return fault.WithHint(fmt.Errorf("too little disk: this needs about %s, and %s has %s free", ui.Size(needed), root, ui.Size(free)), spaceHint)
	}
	return nil
}

// explainFullDisk covers what checkSpace cannot foresee: a quota, or a cache on another disk.
func explainFullDisk(err error) error {
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return fault.WithHint(fmt.Errorf("too little disk: %w", err), spaceHint)
	}
	return err
}
