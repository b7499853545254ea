package early

import "cuenv/internal/replay"

func init() { replay.Replay() }
