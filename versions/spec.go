package versions

import (
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/fault"
)

// defaultTool is what a bare version, and a .cuda-version file, refer to.
const defaultTool = "cuda"

// Spec asks for a version of a tool.
type Spec struct {
	Tool    string
	Version Version
}

// ParseSpec reads "12.4", "gcc@11", a range such as ">=12.1,<13" or "gcc<14", or a tool's name alone, which means its latest.
// The tool must be one of tools.
func ParseSpec(text string, tools []string) (Spec, error) {
	tool, version, named := strings.Cut(text, "@")
	if at := strings.IndexAny(text, operatorCharacters); !named && at > 0 {
		tool, version = text[:at], text[at:]
	}
	tool = strings.ToLower(strings.TrimSpace(tool))
	switch known := slices.Contains(tools, tool); {
	case named && !known:
		return Spec{}, fault.WithHint(fmt.Errorf("%.60q is not a tool", tool),
			"the tools are %s", strings.Join(tools, ", "))
	case !named && known && version == "":
		return Spec{Tool: tool, Version: Latest}, nil
	case !known:
		tool, version = defaultTool, text
	}
	v, err := parseWantedOf(tool, version)
	if err != nil {
		return Spec{}, err
	}
	return Spec{Tool: tool, Version: v}, nil
}

// parseWantedOf keeps PyTorch's spelling to the toolkit, since cudnn@cu12 cannot mean cuDNN 12.
func parseWantedOf(tool, text string) (Version, error) {
	if tool != defaultTool && strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), "cu") {
		return ParseVersion(text)
	}
	return ParseWanted(text)
}

// Word returns the spec as a shell has to be given it: a range is in quotes.
func (s Spec) Word() string {
	if s.Version.IsRange() {
		return "'" + s.String() + "'"
	}
	return s.String()
}

// String returns the spec as it is typed.
func (s Spec) String() string {
	if s.Tool == defaultTool {
		return string(s.Version)
	}
	return s.Tool + "@" + string(s.Version)
}

// Variable names the environment variable that overrides the choice of the spec's tool.
func (s Spec) Variable() string {
	return "CUENV_" + strings.ToUpper(strings.ReplaceAll(s.Tool, "-", "_"))
}
