package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"cuenv/internal/testkit"
	"cuenv/shellinit"
)

// screen collects what a terminal shows.
type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// terminal is a real interactive program on a pseudo-terminal.
type terminal struct {
	*user
	shell    string
	pid      int
	keyboard *os.File
	screen   *screen
	lines    int
}

func (u *user) terminal(program string, args ...string) *terminal {
	u.Helper()
	cmd := u.command(program, args...)
	keyboard, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 1000})
	testkit.Must(u, err)
	term := &terminal{user: u, shell: program, pid: cmd.Process.Pid, keyboard: keyboard, screen: &screen{}}
	go func() { _, _ = io.Copy(term.screen, keyboard) }()
	u.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = keyboard.Close()
		if u.Failed() {
			u.Logf("the terminal showed:\n%s", term.screen)
		}
	})
	return term
}

var rcFiles = map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}

// login opens a shell whose rc file holds rc and then cuenv's own line.
func (u *user) login(shell, rc string) *terminal {
	u.Helper()
	u.provide(shell)
	u.write(rcFiles[shell], rc+"\n")
	u.write(".zshenv", "unsetopt global_rcs\n")
	u.write(".local/share/fish/generated_completions/none", "") // Or fish would go and make them.
	u.cuenv("init " + shell + " --write")
	term := u.terminal(shell, "-i")
	term.enter("")
	return term
}

// inEachShell runs a scenario as a new user of each real shell.
func inEachShell(t *testing.T, scenario func(u *user, shell string)) {
	t.Helper()
	for _, shell := range shellinit.ShellNames() {
		t.Run(shell, func(t *testing.T) { scenario(newUser(t), shell) })
	}
}

func (t *terminal) press(keys string) {
	t.Helper()
	_, err := t.keyboard.WriteString(keys)
	testkit.Must(t, err)
}

func (t *terminal) awaitText(text string) {
	t.Helper()
	t.await(text, func() bool { return strings.Contains(t.screen.String(), text) })
}

// enter types a line, and returns what the terminal showed up to and including the next prompt.
func (t *terminal) enter(line string) string {
	t.Helper()
	t.lines++
	before, mark := len(t.screen.String()), fmt.Sprintf("done-%d.", t.lines)
	_, err := fmt.Fprintf(t.keyboard, "%s\necho done-''%d.\n", line, t.lines)
	testkit.Must(t, err)
	t.await("the prompt after "+line, func() bool { return strings.Contains(t.screen.String()[before:], mark) })
	return t.screen.String()[before:]
}

// output types a line and returns what its last command printed.
func (t *terminal) output(line string) string {
	t.Helper()
	t.write("output", "")
	t.enter(line + " >>~/output")
	return strings.TrimSuffix(testkit.Read(t, t.path("output")), "\n")
}

// environ returns the shell's exported variables, less those that the shell itself keeps changing.
func (t *terminal) environ() shellinit.Environ {
	t.Helper()
	env := shellinit.ParseEnviron(strings.Split(t.output("env -0"), "\x00"))
	for _, name := range []string{"PWD", "OLDPWD", "_", "SHLVL"} {
		delete(env, name)
	}
	return env
}

func (t *terminal) environIs(want shellinit.Environ) {
	t.Helper()
	testkit.Equal(t, strings.Join(t.environ().Pairs(), "\n"), strings.Join(want.Pairs(), "\n"))
}

// dialect picks the text for a shell.
func dialect(shell, bash, zsh, fish string) string {
	return map[string]string{"bash": bash, "zsh": zsh, "fish": fish}[shell]
}

func initLine(shell string) string {
	return dialect(shell, `eval "$(cuenv init bash)"`, `eval "$(cuenv init zsh)"`, "cuenv init fish | source")
}
