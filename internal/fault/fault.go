// Package fault keeps an error's next step apart from its cause, so that one
// place decides how both are shown.
package fault

import (
	"errors"
	"fmt"
)

type hinted struct {
	error
	hint string
}

func (h *hinted) Hint() string  { return h.hint }
func (h *hinted) Unwrap() error { return h.error }

// WithHint attaches what the user should do next.
func WithHint(err error, format string, args ...any) error {
	return &hinted{error: err, hint: fmt.Sprintf(format, args...)}
}

// OrHint attaches a hint to an error that has none. It passes nil through.
func OrHint(err error, format string, args ...any) error {
	if err == nil || Hint(err) != "" {
		return err
	}
	return WithHint(err, format, args...)
}

// Hint returns the outermost hint in err's chain, or "".
func Hint(err error) string {
	var h interface{ Hint() string }
	if errors.As(err, &h) {
		return h.Hint()
	}
	return ""
}

// NewerFormat refuses data that a later cuenv wrote.
func NewerFormat(path string, found, known int) error {
	return WithHint(
		fmt.Errorf("%s has format %d, and this cuenv reads up to format %d", path, found, known),
		"upgrade cuenv")
}
