package fsutil

import (
	"encoding/json"
	"errors"
	"fmt"

	"cuenv/internal/fault"
)

// ErrDamaged marks a file of cuenv's that is there, but does not hold what it should.
var ErrDamaged = errors.New("damaged")

// ReadRecord decodes a JSON file of cuenv's into record, whose format field is
// given too: a newer format is refused as such even where its shape differs.
func ReadRecord[T any](v View, path string, record *T, format *int, knownFormat int) error {
	data, err := v.Read(path)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, record)
	if *format > knownFormat {
		return fault.NewerFormat(path, *format, knownFormat)
	}
	if err == nil && *format < 1 {
		err = errors.New("it has no format number")
	}
	if err != nil {
		return fmt.Errorf("%s is %w: %v", path, ErrDamaged, err) //nolint:errorlint // With two %w, the UI would print this as two errors.
	}
	return nil
}

// WriteRecord replaces a JSON file of cuenv's.
func WriteRecord[T any](path string, record T) error {
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return Replace(path, append(data, '\n'), 0o666)
}
