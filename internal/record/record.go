// Package record notes what a shim or a switch looks at, and files its answer for package memo to replay.
package record

import (
	"io/fs"
	"os"
	"slices"
	"time"
)

// Look is a file or directory that was looked at, and what was there.
type Look struct {
	Path string
	// Read says that its contents counted, and not only whether it was there.
	Read bool
	// Info is nil if it was absent.
	Info fs.FileInfo
}

// Recording gathers the files that this process looks at.
type Recording struct {
	argv, environ []string
	looks         []Look
	stamps        []string //nolint:unused // Windows keeps no answers.
	// unsettled is set once a file changed so lately that another change might leave its stamp as it is.
	unsettled  bool
	lastChange time.Time
}

// current is global because its subject is: all that the process has read.
var current *Recording

// Start begins a recording. Only one goroutine may look at files from then on.
func Start(argv, environ []string) *Recording {
	current = &Recording{argv: argv, environ: environ}
	current.stamp("/proc/self/exe") // Another cuenv may answer otherwise.
	return current
}

// Note says that the answer is about to depend on the contents of the file or directory at path, or on its absence.
func Note(path string) { current.look(path, true) }

// Glance is Note for an answer that depends only on what kind of thing is there.
func Glance(path string) { current.look(path, false) }

func (r *Recording) look(path string, read bool) {
	if r == nil {
		return
	}
	if at := slices.IndexFunc(r.looks, func(l Look) bool { return l.Path == path }); at >= 0 {
		r.looks[at].Read = r.looks[at].Read || read
		return
	}
	look := Look{Path: path, Read: read}
	if r.stamp(path) {
		look.Info, _ = os.Stat(path)
	}
	r.looks = append(r.looks, look)
}

// Looks lists what has been looked at so far.
func (r *Recording) Looks() []Look { return r.looks }

// Doubt says that the answer rests on something that no stamp covers, so it must not be kept.
func Doubt() {
	if current != nil {
		current.unsettled = true
	}
}

// Needs says that the answer names a file which cuenv made and never changes.
func (r *Recording) Needs(path string) {
	unsettled, lastChange := r.unsettled, r.lastChange
	r.stamp(path)
	r.unsettled, r.lastChange = unsettled, lastChange
}

// ChangedWithin reports whether one of the files changed that lately.
func (r *Recording) ChangedWithin(d time.Duration) bool { return time.Since(r.lastChange) < d }
