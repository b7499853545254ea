package proc

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"cuenv/shellinit"
)

// become stands in for exec, which Windows lacks: it runs the program as a child, and hands on its status.
func become(program string, args []string, env shellinit.Environ) error {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env.Pairs(), os.Stdin, os.Stdout, os.Stderr
	Prepare(cmd)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The console sends Ctrl-C to the child too, which decides what it means.
	if err := cmd.Start(); err != nil {
		return err
	}
	tieToThisProcess(cmd.Process.Pid)
	_ = cmd.Wait() // The caller needs only the exit status.
	return Ended(cmd.ProcessState.ExitCode())
}

// tieToThisProcess ends the child if this process is killed, but not the servers that it starts, such as mspdbsrv.
func tieToThisProcess(pid int) {
	job, jobErr := windows.CreateJobObject(nil, nil)
	child, childErr := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if jobErr != nil || childErr != nil {
		return
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err == nil {
		_ = windows.AssignProcessToJobObject(job, child) // It runs all the same.
	}
}

// Prepare quotes the arguments of a batch file, which cmd.exe would otherwise read as commands.
func Prepare(cmd *exec.Cmd) {
	if suffix := strings.ToLower(filepath.Ext(cmd.Path)); suffix != ".bat" && suffix != ".cmd" {
		return
	}
	words := append([]string{cmd.Path}, cmd.Args[1:]...)
	for n, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"&|<>^()%!,;=") {
			// An empty slice of %cd% after each % keeps a name from forming between two of them.
			words[n] = `"` + strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%", "\r", " ", "\n", " ").Replace(word) + `"`
		}
	}
	cmd.Path = cmp.Or(os.Getenv("COMSPEC"), `C:\Windows\System32\cmd.exe`)
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`}
}
