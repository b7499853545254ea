// Package scratch makes private working directories, and clears away those
// that killed processes left. It needs no lock, since locks may do nothing on NFS.
package scratch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	if pid, err := strconv.Atoi(owner); local && err == nil && hasEnded(pid) {
		return true
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}

// InUse reports whether a process that may be alive has a directory inside parent.
func InUse(parent string) bool {
	machine, _ := os.Hostname()
	entries, _ := os.ReadDir(parent)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !abandoned(entry, machine) })
}
