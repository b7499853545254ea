//go:build !linux

package conda

import "syscall"

// diesWithUs asks nothing here: micromamba only plans, for the lock of another platform.
func diesWithUs() *syscall.SysProcAttr { return nil }
