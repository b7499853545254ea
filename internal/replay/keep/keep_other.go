//go:build !linux

package keep

import (
	"cuenv/internal/replay"
	"cuenv/internal/world"
)

// Answer keeps nothing on Windows, where starting a process costs far more than working out its answer.
func Answer(*world.Record, Question, replay.Answer) {}
