package archive

import (
	"bufio"
	"errors"
	"io"
	"net/textproto"
	"strconv"
	"strings"

	"cuenv/internal/fault"
)

// A .deb is an ar archive whose first member has this name.
const (
	arMagic  = "!<arch>\n"
	debMagic = arMagic + "debian-binary"
)

// walkDeb visits the entries of a package's data.tar.
func walkDeb(r *bufio.Reader, depth int, visit Visit) error {
	return walkDebMember(r, "data.tar", depth, visit)
}

func walkDebMember(r *bufio.Reader, name string, depth int, visit Visit) error {
	if _, err := r.Discard(len(arMagic)); err != nil {
		return err
	}
	for {
		var header [60]byte // name 16, time 12, owner 6, group 6, mode 8, size 10, end 2
		if _, err := io.ReadFull(r, header[:]); err != nil {
			return unexpected(err)
		}
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
		if err != nil || string(header[58:]) != "`\n" {
			return fault.WithHint(errors.New("it is a damaged .deb"), againHint)
		}
		if strings.HasPrefix(string(header[:16]), name) {
			member := &io.LimitedReader{R: r, N: int64(size)}
			if err := walkTar(member, "", depth, visit); err != nil || member.N == 0 {
				return err
			}
			return ErrTruncated
		}
		if _, err := io.CopyN(io.Discard, r, int64(size+size%2)); err != nil {
			return unexpected(err)
		}
	}
}

// Control is what a Debian package says of itself.
type Control struct{ Package, Version, Source, Architecture, Depends string }

const maxControl = 1 << 20

// ReadControl returns the description of the package in r. It reports false for anything else.
func ReadControl(r io.Reader) (c Control, ok bool) {
	buffered := bufio.NewReader(r)
	if head, _ := buffered.Peek(len(debMagic)); string(head) != debMagic {
		return c, false
	}
	err := walkDebMember(buffered, "control.tar", 1, func(e Entry) error {
		if e.Name != "control" {
			return nil
		}
		// Its fields are written as those of a mail are.
		fields, err := textproto.NewReader(bufio.NewReader(io.MultiReader(io.LimitReader(e, maxControl),
			strings.NewReader("\n\n")))).ReadMIMEHeader()
		c = Control{fields.Get("Package"), fields.Get("Version"), fields.Get("Source"), fields.Get("Architecture"), fields.Get("Depends")}
		return err
	})
	return c, err == nil && c.Package != ""
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
