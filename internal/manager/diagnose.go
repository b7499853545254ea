package manager

import (
	"context"
	"io"

	"cuenv/internal/diagnose/doctor"
	"cuenv/internal/diagnose/explain"
	"cuenv/internal/fsutil"
)

// Doctor checks this machine and project. With compile set, it builds a kernel and runs it too.
func (m *Manager) Doctor(ctx context.Context, compile bool) doctor.Report {
	return doctor.Examine(ctx, explain.Gather(ctx, m.ws), doctor.Options{Hooked: m.options.Hooked, Compile: compile})
}

// ExplainLog gives the cause and the fix of each error in a build log that cuenv recognises.
func (m *Manager) ExplainLog(ctx context.Context, log io.Reader) ([]explain.Answer, error) {
	return explain.Log(fsutil.Decode(log), explain.Gather(ctx, m.ws))
}

// ExplainProgram says what a program or a shared library would load here, and which GPUs it has code for.
func (m *Manager) ExplainProgram(ctx context.Context, path string) (explain.ProgramReport, error) {
	return explain.Program(path, explain.Gather(ctx, m.ws))
}
