package conda

import "syscall"

// diesWithUs keeps micromamba from going on writing into a stage that the next run clears, if cuenv is killed.
func diesWithUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
