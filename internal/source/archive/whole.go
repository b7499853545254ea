package archive

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"slices"
)

const (
	programMagic  = "MZ"
	sevenZipMagic = "7z\xbc\xaf\x27\x1c"
	msiMagic      = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

// Whole is a format whose list of entries does not come first, so that it cannot be read as a stream.
type Whole int

// A SevenZip archive may follow a Windows program that would unpack it.
const (
	Streamed Whole = iota
	Zip
	SevenZip
	MSI
)

// WholeFormat tells the format of a file that begins with head.
func WholeFormat(head []byte) Whole {
	begins := func(magic ...string) bool {
		return slices.ContainsFunc(magic, func(m string) bool { return bytes.HasPrefix(head, []byte(m)) })
	}
	switch {
	case isPlainTar(head): // It begins with a name, which may be anything.
	case begins(zipMagic):
		return Zip
	case begins(programMagic, sevenZipMagic):
		return SevenZip
	case begins(msiMagic):
		return MSI
	}
	return Streamed
}

// Walk visits the entries of the file at path. It may keep working files in the directory spare.
func (w Whole) Walk(ctx context.Context, path, spare string, visit Visit) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	source := contextReaderAt{ctx, f}
	switch w {
	case Zip:
		return walkZip(source, info.Size(), visit)
	case SevenZip:
		return walkSevenZip(source, info.Size(), visit)
	case MSI:
		return walkMSI(ctx, path, spare, visit)
	}
	return Walk(Interruptible(ctx, f), visit)
}

type contextReaderAt struct {
	ctx  context.Context
	file *os.File
}

func (c contextReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(p, offset)
}

// Spool copies a stream into the new file at path, so that it can be read whole.
func Spool(path string, r io.Reader) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, r)
	return cmp.Or(err, f.Close())
}
