package archive

import (
	"bufio"
	"errors"
	"io"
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
		if strings.HasPrefix(string(header[:16]), "data.tar") {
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

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
