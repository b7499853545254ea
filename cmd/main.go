// Package cmd is cuenv's command line: each command parses, calls and prints.
package cmd

import (
	"context"
	"errors"
	"io"

	"cuenv/internal/ui"
	"cuenv/internal/workspace"
	"cuenv/shellinit"
	"cuenv/shims"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs cuenv, or the shim that argv[0] names, and returns the exit status.
// `exec` and shims replace the process instead of returning, except on Windows.
func Main(argv, environ []string, stdin io.Reader, stdout, stderr io.Writer) int {
	env := shellinit.ParseEnviron(environ)
	a := &app{argv0: argv[0], env: env, stdin: stdin, stdout: stdout, stderr: stderr, ui: ui.New(stdin, stderr, env.Get)}
	var err error
	switch {
	case shims.Is(argv[0]):
		err = shims.Run(argv, env)
	case len(argv) > 1 && argv[1] == hookCommand: // Building the command tree would cost every switch.
		err = a.hook(argv)
	default:
		err = a.execute(argv[1:])
	}
	if err == nil {
		return 0
	}
	if status, ended := errors.AsType[workspace.Ended](err); ended {
		return int(status)
	}
	if errors.Is(err, context.Canceled) {
		a.ui.Fail(errors.New("interrupted; nothing was changed"))
		return exitInterrupted
	}
	a.ui.Fail(err)
	var coded interface{ Status() int }
	if errors.As(err, &coded) {
		return coded.Status()
	}
	return exitFailure
}
