//go:build unix

package record

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"cuenv/internal/memo"
)

// Recording gathers the files that this process looks at.
type Recording struct {
	argv, environ []string
	paths, stamps []string
	// unsettled is set once a file changed so lately that another change might leave its stamp as it is.
	unsettled  bool
	lastChange time.Time
}

// current is global because its subject is: all that the process has read.
var current *Recording

// Start begins a recording. Only one goroutine may look at files from then on.
func Start(argv, environ []string) *Recording {
	current = &Recording{argv: argv, environ: environ}
	Note("/proc/self/exe") // Another cuenv may answer otherwise.
	return current
}

// Note says that the answer is about to depend on the file or directory at path, or on its absence.
func Note(path string) {
	r := current
	if r == nil || slices.Contains(r.paths, path) {
		return
	}
	mark, changed := memo.Stamp(nil, path)
	tick := 50 * time.Millisecond
	if changed.Nsec == 0 { // The file system counts whole seconds.
		tick = 2 * time.Second
	}
	r.unsettled = r.unsettled || time.Since(time.Unix(changed.Unix())) < tick
	if at := time.Unix(changed.Unix()); at.After(r.lastChange) {
		r.lastChange = at
	}
	r.paths, r.stamps = append(r.paths, path), append(r.stamps, path, string(mark))
}

// Doubt says that the answer rests on something that no stamp covers, so it must not be kept.
func Doubt() {
	if current != nil {
		current.unsettled = true
	}
}

// ChangedWithin reports whether one of the files changed that lately.
func (r *Recording) ChangedWithin(d time.Duration) bool { return time.Since(r.lastChange) < d }

// Keep ends the recording and files the answer, which involved the named variables.
// Failing to do so costs only speed.
func (r *Recording) Keep(cache string, a memo.Answer, variables []string) {
	current = nil
	file, data := memo.Encode(r.argv, r.environ, cache, r.stamps, a)
	if r.unsettled || file == "" || slices.ContainsFunc(variables, func(name string) bool { return !memo.Depends(name) }) {
		return
	}
	dir := filepath.Dir(file)
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	draft, err := os.CreateTemp(dir, "draft")
	if err != nil {
		return
	}
	_, err = draft.Write(data)
	if draft.Close() != nil || err != nil || os.Rename(draft.Name(), file) != nil {
		_ = os.Remove(draft.Name())
	}
}
