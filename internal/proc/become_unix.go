//go:build unix

package proc

import (
	"os/exec"
	"syscall"
	"time"

	"cuenv/shellinit"
)

func become(program string, args []string, env shellinit.Environ) error {
	// nvcc and gcc find their other parts through argv[0].
	return syscall.Exec(program, append([]string{program}, args...), env.Pairs())
}

// Prepare gives a command that is cancelled the time to clean up after itself.
func Prepare(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
}
