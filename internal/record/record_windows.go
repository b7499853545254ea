package record

import "cuenv/internal/replay"

// Windows keeps no answers, because starting a process there costs far more than working one out.
func (*Recording) stamp(string) (mayExist bool) { return true }

// Keep ends the recording.
func (*Recording) Keep(string, replay.Answer, []string) { current = nil }
