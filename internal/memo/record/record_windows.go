package record

import (
	"time"

	"cuenv/internal/memo"
)

// Recording keeps nothing on Windows, where starting a process costs far more than working out its answer.
type Recording struct{}

// Start returns a Recording.
func Start(_, _ []string) *Recording { return nil }

// Note does nothing.
func Note(string) {}

// Doubt does nothing.
func Doubt() {}

// ChangedWithin reports false.
func (*Recording) ChangedWithin(time.Duration) bool { return false }

// Keep does nothing.
func (*Recording) Keep(string, memo.Answer, []string) {}
