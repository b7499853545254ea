package shellinit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

func TestValuesStayTextInRealShells(t *testing.T) {
	for format, shell := range map[string]string{"sh": "sh", "bash": "bash", "zsh": "zsh", "fish": "fish",
		"dotenv": "sh", "tcsh": "tcsh", "nu": "nu", "pwsh": "pwsh"} {
		t.Run(format, func(t *testing.T) {
			program, home := testkit.Program(t, shell), t.TempDir()
			render, err := FindFormat(format)
			testkit.Must(t, err)
			alphabet, prelude := "'\"\\$`!*?[]{}()~#;&|<> \t%a中’“\n", ""
			if format == "dotenv" { // Readers of these files disagree about newlines.
				alphabet, prelude = strings.TrimSuffix(alphabet, "\n"), "set -a\n"
			}
			// All in one run of the shell, since some take long to start.
			script, want := prelude, ""
			testkit.Property(t, func(t *rapid.T) {
				value := "." + rapid.StringOf(rapid.RuneFrom([]rune(alphabet))).Draw(t, "value")
				script, want = script+render([]Update{{"GONE", nil}, {"KEPT", &value}})+"printenv KEPT\n", want+value+"\n"
			})
			cmd := exec.Command(program, testkit.Write(t, filepath.Join(home, "script.ps1"), script))
			cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "POWERSHELL_TELEMETRY_OPTOUT=1"}
			out, err := cmd.CombinedOutput()
			testkit.Equal(t, string(out), want)
			testkit.Must(t, err)
		})
	}
}

func TestTheRCLineIsOneLineThatComesAndGoes(t *testing.T) {
	home := t.TempDir()
	dotfile := testkit.Write(t, filepath.Join(home, "dotfiles", "bashrc"), "# caf\xe9\nalias x=y\n")
	testkit.Symlink(t, dotfile, filepath.Join(home, ".bashrc"))
	write := func(program string, wantChange bool) {
		_, changed, err := bash().WriteRC(home, nil, program)
		testkit.Must(t, err)
		testkit.Equal(t, changed, wantChange)
	}
	write("/old/cuenv", true)
	write("/old/cuenv", false)
	testkit.Write(t, dotfile, testkit.Read(t, dotfile)+"last\n")
	write(filepath.Join(home, "bin/cuenv"), true)
	testkit.Equal(t, testkit.Read(t, dotfile), "# caf\xe9\nalias x=y\n"+
		`if [ -x "$HOME"/'bin/cuenv' ]; then eval "$("$HOME"/'bin/cuenv' init bash)"; fi # added by cuenv`+"\nlast\n")
	_, _, err := bash().RemoveRC(home, nil)
	testkit.Must(t, err)
	testkit.Equal(t, testkit.Read(t, dotfile), "# caf\xe9\nalias x=y\nlast\n")
}
