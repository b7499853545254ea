//go:build unix

package replay

import "cuenv/internal/memo"

func init() { memo.Replay() }
