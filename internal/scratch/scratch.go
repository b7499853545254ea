// Package scratch makes private working directories, and clears away those
// that killed processes left. It needs no lock, since locks may do nothing on NFS.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// abandonedAfter is when another machine's directory counts as left behind.
const abandonedAfter = 7 * 24 * time.Hour

// New makes a directory inside parent. The caller removes it.
func New(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	machine, _ := os.Hostname() // An empty name still tells processes apart.
	sweep(parent, machine)
	return os.MkdirTemp(parent, fmt.Sprintf("%s_%d_", machine, os.Getpid()))
}

func sweep(parent, machine string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if abandoned(entry, machine) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // The next sweep tries again.
		}
	}
}

func abandoned(entry os.DirEntry, machine string) bool {
	rest, local := strings.CutPrefix(entry.Name(), machine+"_")
	owner, _, _ := strings.Cut(rest, "_")
	if pid, err := strconv.Atoi(owner); local && err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		return true
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}
