package keep

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	"cuenv/internal/replay"
	"cuenv/internal/world"
)

// Answer files an answer with the record of what it came from. Failing to do so costs only speed.
func Answer(r *world.Record, q Question, a replay.Answer) {
	basis := replay.Basis{Variables: r.Variables}
	for _, l := range r.Looks {
		var stamp []byte
		if l.Info != nil {
			st, ok := l.Info.Sys().(*syscall.Stat_t)
			if !ok || isUnsettled(st) {
				return
			}
			stamp = replay.Stamp(nil, st)
		}
		basis.Stamps = append(basis.Stamps, l.Path, string(stamp))
	}
	for _, path := range append(q.Made, "/proc/self/exe") { // Another cuenv may answer otherwise.
		basis.Stamps = append(basis.Stamps, path, string(replay.StampOf(nil, path)))
	}
	if file, data := replay.Encode(q.Argv, q.Environ, q.Cache, basis, a); file != "" && !r.Doubtful {
		write(file, data)
	}
}

// isUnsettled reports whether a file changed so recently that another change might leave its stamp as it is.
func isUnsettled(st *syscall.Stat_t) bool {
	tick := 50 * time.Millisecond
	if st.Ctim.Nsec == 0 { // The file system counts whole seconds.
		tick = 2 * time.Second
	}
	return time.Since(time.Unix(st.Ctim.Unix())) < tick
}

// write does not wait for the disk, since the file has a checksum.
func write(file string, data []byte) {
	dir := filepath.Dir(file)
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	draft, err := os.CreateTemp(dir, "draft")
	if err != nil {
		return
	}
	_, err = draft.Write(data)
	_ = os.Remove(file) // ext4 writes a file out at once if it is renamed over another.
	if draft.Close() != nil || err != nil || os.Rename(draft.Name(), file) != nil {
		_ = os.Remove(draft.Name())
	}
}
