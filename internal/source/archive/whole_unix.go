//go:build unix

package archive

import (
	"context"
	"errors"
	"io"

	"cuenv/internal/fault"
)

// What these hold is of no use here, and their decoders would slow the start of every shim.
var errForWindows = fault.WithHint(errors.New("it is for Windows"), "get the file for Linux, or run `cuenv install VERSION`")

func walkSevenZip(io.ReaderAt, int64, Visit) error { return errForWindows }

func walkMSI(context.Context, string, string, Visit) error { return errForWindows }
