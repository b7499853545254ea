package files

import (
	"encoding/json"
	"fmt"

	"cuenv/internal/fault"
)

// ReadRecord decodes a JSON file of cuenv's into record, whose format field is
// given too: a newer format is refused as such even where its shape differs.
func ReadRecord[T any](path string, record *T, format *int, knownFormat int) error {
	data, err := Read(path)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, record)
	if *format > knownFormat {
		return fault.NewerFormat(path, *format, knownFormat)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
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
