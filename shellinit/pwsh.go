package shellinit

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf16"

	"github.com/adrg/xdg"
)

//go:embed hooks/hook.ps1
var pwshHook string

func pwsh() Shell { return powerShellNamed("pwsh", "PowerShell") }

// windowsPowerShell is the one that comes with Windows. It differs only in where its profile lies.
func windowsPowerShell() Shell { return powerShellNamed("powershell", "WindowsPowerShell") }

func powerShellNamed(name, windowsFolder string) Shell {
	const profile = "Microsoft.PowerShell_profile.ps1"
	return Shell{
		name: name,
		syntax: syntax{
			quote: quotePowerShell, export: "$env:%s = %s;", assign: "$global:%s = %s;", unset: "$env:%s = $null;",
			underHome: "(Join-Path $HOME %s)",
		},
		inputs:     eachJoined("${env:%s}"),
		hookScript: pwshHook,
		rcFile: func(home string, env Environ) string {
			if runtime.GOOS == "windows" {
				return filepath.Join(xdg.UserDirs.Documents, windowsFolder, profile)
			}
			return filepath.Join(configHome(home, env), "powershell", profile)
		},
		rcLine: "if (Test-Path -LiteralPath %[1]s) { & %[1]s init %[2]s | Out-String | Invoke-Expression }",
	}
}

// quotePowerShell keeps to ASCII: a program's output is decoded in the console's
// code page, and typographic quotes would end a string.
func quotePowerShell(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&b, "$([char]0x%x)", unit)
		case strings.ContainsRune("\"$`", rune(unit)):
			b.WriteString("`" + string(rune(unit)))
		default:
			b.WriteRune(rune(unit))
		}
	}
	return `"` + b.String() + `"`
}
