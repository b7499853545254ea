package record

import "cuenv/internal/memo"

// Windows keeps no answers, because starting a process there costs far more than working one out.
func (*Recording) stamp(string) (mayExist bool) { return true }

// Keep ends the recording.
func (*Recording) Keep(string, memo.Answer, []string) { current = nil }
