package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *app) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "pwsh", "powershell"}
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print tab completion for commands, flags and versions",
		Example: `  source <(cuenv completion bash)     needs the bash-completion package
  source <(cuenv completion zsh)      after compinit
  cuenv completion fish | source
  cuenv completion pwsh | Out-String | Invoke-Expression`,
		ValidArgs: shells,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(c *cobra.Command, args []string) error {
			switch args[0] {
			case "zsh":
				return c.Root().GenZshCompletion(a.stdout)
			case "pwsh", "powershell":
				return c.Root().GenPowerShellCompletionWithDesc(a.stdout)
			case "fish":
				return c.Root().GenFishCompletion(a.stdout, true)
			}
			return c.Root().GenBashCompletionV2(a.stdout, true)
		},
	}
}

func completeFlag(c *cobra.Command, flag string, values []string) {
	// It fails only for a flag that does not exist.
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// completeSpecs offers the versions on this machine and, for commands that can
// install, the series that cuenv knows of. Tab never waits for the network.
func (a *app) completeSpecs(installable bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if a.open() != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		var words []cobra.Completion
		for _, tool := range tools.All() {
			for _, version := range a.completableVersions(tool, installable) {
				for _, word := range []string{versions.Spec{Tool: tool.Name, Version: version}.String(), tool.Name + "@" + string(version)} {
					if strings.HasPrefix(word, typed) {
						words = append(words, word)
						break
					}
				}
			}
		}
		slices.Sort(words)
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completableVersions(tool tools.Tool, installable bool) []versions.Version {
	var list []versions.Version
	if installable {
		list = slices.Concat(tool.Known, []versions.Version{versions.Latest, versions.System})
	}
	present, _ := a.All(versions.Spec{Tool: tool.Name, Version: versions.Latest})
	for _, i := range present {
		list = append(list, i.Version)
	}
	return list
}

// orFiles lets the shell offer files where complete has nothing.
func orFiles(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(c *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		completions, _ := complete(c, args, typed)
		return completions, cobra.ShellCompDirectiveDefault
	}
}
