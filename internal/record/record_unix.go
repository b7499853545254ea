//go:build unix

package record

import (
	"os"
	"path/filepath"
	"time"

	"cuenv/internal/replay"
)

func (r *Recording) stamp(path string) (exists bool) {
	mark, changed := replay.Stamp(nil, path)
	tick := 50 * time.Millisecond
	if changed.Nsec == 0 { // The file system counts whole seconds.
		tick = 2 * time.Second
	}
	at := time.Unix(changed.Unix())
	r.unsettled = r.unsettled || time.Since(at) < tick
	if at.After(r.lastChange) {
		r.lastChange = at
	}
	r.stamps = append(r.stamps, path, string(mark))
	return len(mark) > 0
}

// Keep ends the recording and files the answer, which used the named variables.
// Failing to do so costs only speed.
func (r *Recording) Keep(cache string, a replay.Answer, variables []string) {
	current = nil
	file, data := replay.Encode(r.argv, r.environ, cache, replay.Basis{Variables: variables, Stamps: r.stamps}, a)
	if r.unsettled || file == "" {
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
