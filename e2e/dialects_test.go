package e2e

import (
	"regexp"
	"slices"
	"strings"
)

// dialect is how the scenarios, which are written as for bash, are said in one shell.
type dialect struct {
	rcFile, preamble string
	interactive      []string
	// ready, if set, is what the terminal shows each time that a line can be typed.
	ready string
	// phrases are pairs of a pattern and what stands for it.
	phrases []string
	// load loads the hook into a running shell; strict makes a script stop at any slip.
	load, strict string
	// prompt runs the prompt's hooks in a script; exists tests a path without starting a process.
	prompt, exists string
	// These are for an rc file: a cd of the user's own, a prompt that shows the last status, and prompt hooks that log a and b.
	ownCd, showStatus, twoHooks string
	// listHooks prints the prompt's hooks, among which ourHook is cuenv's.
	listHooks, ourHook string
	// needsItsDir says that the shell itself runs nothing from a removed directory.
	needsItsDir bool
}

const (
	posixCd    = `cd() { echo mine >>~/log; builtin cd "$@"; }; trap 'echo error >>~/log' ERR; trap 'echo int' INT; trap >~/traps`
	posixHooks = "a() { printf a >>~/log; }; b() { printf b >>~/log; }; "
)

var dialects = map[string]dialect{
	"bash": {
		rcFile: ".bashrc", interactive: []string{"-i"}, load: `eval "$(cuenv init bash)"`, strict: "set -euo pipefail",
		prompt: `eval "$PROMPT_COMMAND"`, exists: "! test -e %s",
		ownCd: posixCd + "; export -f cd", showStatus: `PROMPT_COMMAND='echo status=$?.'`, twoHooks: posixHooks + "PROMPT_COMMAND=(a b)",
		listHooks: "declare -p PROMPT_COMMAND", ourHook: "_cuenv_prompt",
	},
	"zsh": {
		rcFile: ".zshrc", interactive: []string{"-i"}, load: `eval "$(cuenv init zsh)"`,
		strict: "set -euo pipefail; setopt ksh_arrays sh_word_split",
		prompt: "${precmd_functions[0]}", exists: "! test -e %s",
		ownCd: posixCd, showStatus: `precmd_functions=(p); p() { echo status=$?. }`, twoHooks: posixHooks + "precmd_functions=(a b)",
		listHooks: "echo $precmd_functions", ourHook: "_cuenv_hook",
	},
	"fish": {
		rcFile: ".config/fish/config.fish", interactive: []string{"-i"}, load: "cuenv init fish | source",
		prompt: "emit fish_prompt", exists: "test -e %s",
		ownCd:      `function cd; echo mine >>~/log; builtin cd $argv; end; trap 'echo int' INT; trap >~/traps`,
		showStatus: `function fish_prompt; echo status=$status.; end`,
		twoHooks:   "function a --on-event fish_prompt; printf a >>~/log; end; function b --on-event fish_prompt; printf b >>~/log; end",
		listHooks:  "functions --handlers-type generic", ourHook: "_cuenv_hook",
	},
	"tcsh": {
		rcFile: ".tcshrc", preamble: "unset edit\n", interactive: []string{"-i"},
		load: "eval \"`cuenv init tcsh`\"", strict: "set noclobber backslash_quote",
		phrases: []string{`^(.*cd nowhere) \|\|`, "($1) ||"}, // A builtin that fails ends the whole line.
		prompt:  "precmd", exists: "@ found = -e %s",
		ownCd: `alias cwdcmd 'sh -c "echo mine >>$HOME/log"'`, showStatus: "alias precmd 'echo status=$status.'",
		twoHooks: "alias precmd 'printf a >>~/log; printf b >>~/log'", listHooks: "alias precmd", ourHook: "announce",
	},
	"pwsh": {
		rcFile: ".config/powershell/Microsoft.PowerShell_profile.ps1", interactive: []string{"-NoLogo"},
		// The terminal is too dumb for the line editor, but the hook goes by that module to tell a prompt from a script.
		preamble: "Import-Module PSReadLine; function PSConsoleHostReadLine { [Console]::Write('<' + 'ready>'); [Console]::In.ReadLine() }\n",
		ready:    "<ready>",
		load:     "cuenv init pwsh | Out-String | Invoke-Expression", strict: "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'",
		prompt: "$null = prompt", exists: "$null = Test-Path %s",
		ownCd:      "$ExecutionContext.InvokeCommand.LocationChangedAction = { Add-Content ~/log mine }",
		showStatus: `function prompt { "status=$(if ($?) { 0 } else { $LASTEXITCODE })." }`,
		twoHooks:   `function prompt { [IO.File]::AppendAllText("$HOME/log", 'ab'); '> ' }`,
		listHooks:  `"$function:prompt $_cuenv_prompt"`, ourHook: "_cuenv_hook", needsItsDir: true,
	},
	"nu": {
		rcFile: ".config/nushell/config.nu", interactive: []string{"-i"},
		preamble: "$env.config.show_banner = false\n$env.config.hooks.pre_prompt = [{|| print ('<' + 'ready>') }]\n", ready: "<ready>",
		phrases: []string{
			`([^;\n]+) \|\| echo (\w+)( >>\S+)?`, "if (try { $1; true } catch { false }) == false { printf '%s\\n' $2$3 }",
			" && ", "; ", " >>", " o>> ", "pushd", "cd", "popd", "cd -",
		},
		load:   "source ~/.local/share/nushell/vendor/autoload/cuenv.nu",
		prompt: "_cuenv_hook announce", exists: "'%s' | path exists | ignore",
		ownCd:      "def --env mine [path] { cd $path; printf 'mine\\n' o>> ~/log }; alias cd = mine",
		showStatus: `$env.PROMPT_COMMAND = {|| $"status=($env.LAST_EXIT_CODE)." }`,
		twoHooks:   "$env.config.hooks.pre_prompt ++= [{|| printf a o>> ~/log } {|| printf b o>> ~/log }]",
		listHooks:  "$env.config.hooks.pre_prompt | each { view source $in } | to text", ourHook: "_cuenv_hook", needsItsDir: true,
	},
}

func (d dialect) translate(line string) string {
	for pair := range slices.Chunk(d.phrases, 2) {
		line = regexp.MustCompile(pair[0]).ReplaceAllString(line, pair[1])
	}
	return line
}

func initLine(shell string) string { return dialects[shell].load }

// script runs lines as a strict script that has loaded the hook, behind a command such as strace if one is given.
func (u *user) script(shell string, behind []string, lines ...string) result {
	u.Helper()
	u.provide(shell)
	d := dialects[shell]
	if shell == "nu" {
		u.write(".local/share/nushell/vendor/autoload/cuenv.nu", u.cuenv("init nu").stdout)
	}
	script := u.write("script.ps1", d.strict+"\n"+d.load+"\n"+d.translate(strings.Join(lines, "\n"))+"\n") // PowerShell insists on the name.
	argv := append(slices.Clone(behind), shell, script)
	return u.run(argv[0], argv[1:]...)
}
