package cmd

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"time"

	"cuenv/internal/cache"
	"cuenv/internal/fault"
	"cuenv/internal/record"
	"cuenv/internal/replay"
	"cuenv/internal/tools"
	"cuenv/internal/watch"
	"cuenv/shellinit"
	"cuenv/versions"
)

// hookCommand is what a shell's hook runs when its key has changed: `cuenv hook SHELL MODE TOLD [stamps] [watches]`.
// Shells outlive upgrades, so its arguments and the variables that it assigns must keep their meaning.
const hookCommand = "hook"

const stampTick = 1100 * time.Millisecond

// hookedVariable is set by the hook's cuenv function.
const hookedVariable = "_CUENV_HOOKED"

func (a *app) hooked() bool { return a.env[hookedVariable] != "" || a.env[shellVariable] != "" }

// hook prints what brings a shell up to date. Whatever goes wrong is reported
// once and leaves the shell as its user set it up.
func (a *app) hook(argv []string) error {
	args := argv[2:]
	if len(args) < 3 {
		return usage(fault.WithHint(errors.New("hook is for the shell hook to call"), "see `cuenv init --help`"))
	}
	shell, err := shellinit.FindShell(args[0])
	if err != nil {
		return usage(err)
	}
	announce, told := args[1] == "announce", args[2]
	if told == "." { // Some shells drop an empty argument, and so put a dot before it.
		told = ""
	}

	recording := record.Start(argv, a.env.Pairs())
	var generation, seen string
	var here versions.Selection
	if err = a.open(); err == nil {
		// Taken before the store is read, so that a change in between shows at the next prompt.
		var present bool
		if generation, present = a.Store.Generation(); present {
			seen = "g"
		}
		here, err = a.Select()
	}
	activation := &tools.Activation{Problems: []error{err}}
	if err == nil {
		activation = a.Activate(here)
		a.NoteUses(activation)
	}

	// A hook that goes by stamps in whole seconds could miss a second edit, so it is made to ask again.
	if slices.Contains(args[3:], "stamps") && recording.ChangedWithin(stampTick) {
		seen += "?"
		record.Doubt()
	}
	// A new shell always applies again: its rc files may have put other entries in front.
	var updates []shellinit.Update
	if told == "" || !activation.Change.InEffect(a.env) {
		updates = a.env.Updates(activation.Change.Apply(a.env))
	}
	marks, announcement := a.tell(activation, told, announce)
	script := shell.Script(updates) +
		shell.Assign("_cuenv_told", marks) +
		shell.Assign("_cuenv_generation", generation) +
		shell.Assign("_cuenv_watch", "") +
		shell.Assign("_cuenv_seen", seen)
	if slices.Contains(args[3:], "watches") {
		script += a.watchSet(recording, args[0], here.Project).Script(args[0], shell.Quote)
	}
	if len(activation.Problems)+len(activation.Notices) == 0 {
		a.Remember(recording, replay.Answer{Stdout: script, Stderr: announcement}, activation.Change, updates)
	}
	_, err = io.WriteString(a.stdout, script)
	return err
}

// watchSet returns what the shell has to check to know that this answer still holds.
func (a *app) watchSet(recording *record.Recording, shell, project string) watch.Set {
	var stores []versions.Store
	times := ""
	if a.Workspace != nil { // It is nil if the settings cannot be read.
		stores, times = append([]versions.Store{a.Store}, a.Shared...), cache.Dir(a.Config.Cache).Times()
	}
	tests := watch.Tests(recording.Looks(), stores)
	if watch.Settle(tests); watch.ComparesFiles(shell) {
		tests = watch.WithTimeFiles(tests, times)
	}
	for _, t := range tests {
		if t.Kind == watch.Unchanged && t.TimeFile != "" {
			recording.Needs(t.TimeFile)
		}
	}
	return watch.Set{Tests: tests, Project: project}
}

// tell says what the shell has not been told yet, and returns the marks of all that holds now.
func (a *app) tell(activation *tools.Activation, told string, announce bool) (marks, announcement string) {
	marks = "."
	isNews := func(text string) bool {
		mark := fmt.Sprintf("%08x.", crc32.ChecksumIEEE([]byte(text)))
		marks += mark
		return !strings.Contains(told, mark)
	}
	if summary := activation.Summary(); summary != "" && isNews(summary) && announce {
		announcement = "cuenv: " + summary + "\n"
		a.ui.Say("%s", strings.TrimSpace(announcement))
	}
	for _, message := range slices.Concat(activation.Problems, activation.Notices) {
		if isNews(message.Error()) {
			a.ui.Warn(message)
		}
	}
	return marks, announcement
}
