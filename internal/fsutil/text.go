package fsutil

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cuenv/internal/fault"
)

// The sizes past which a project or settings file, and a lock or an editor's file, are refused.
const (
	MaxText     = 64 << 10
	maxLongText = 1 << 20
)

// ReadText reads a small file that a person wrote, honouring a byte order mark.
// Anything but a regular file counts as absent: opening a FIFO would hang the prompt.
func (v View) ReadText(path string) (string, error) { return v.readText(path, MaxText) }

// ReadLongText is ReadText for files that programs write too.
func (v View) ReadLongText(path string) (string, error) { return v.readText(path, maxLongText) }

func (v View) readText(path string, limit int64) (string, error) {
	info, err := v.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	case info.Size() > limit:
		return "", fault.WithHint(fmt.Errorf("%s is larger than the limit of %d KiB", path, limit>>10), "check that it is the right file")
	}
	f, err := v.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(Decode(io.LimitReader(f, limit)))
	return string(text), err
}

// Decode reads text as its byte order mark says, if it has one.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Rewrite is Replace for another program's file, which keeps the byte order mark that it has.
func Rewrite(path, text string, perm fs.FileMode) error {
	old, _ := os.ReadFile(path) // A new file has none.
	data, err := []byte(text), error(nil)
	switch {
	case bytes.HasPrefix(old, []byte("\xff\xfe")):
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
	case bytes.HasPrefix(old, []byte("\ufeff")):
		data = []byte("\ufeff" + text)
	}
	if err != nil {
		return err
	}
	return Replace(path, data, perm)
}

// EndLinesLike gives text the line ends of model.
func EndLinesLike(model, text string) string {
	if !strings.Contains(model, "\r\n") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}
