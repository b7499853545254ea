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

// ParseSpec reads "12.4" or "gcc@11". The tool must be one of tools.
func ParseSpec(text string, tools []string) (Spec, error) {
	tool, version, named := strings.Cut(text, "@")
	tool = strings.ToLower(strings.TrimSpace(tool))
	switch known := slices.Contains(tools, tool); {
	case named && !known:
		return Spec{}, fault.WithHint(fmt.Errorf("%.60q is not a tool", tool),
			"the tools are %s", strings.Join(tools, ", "))
	case !named && known:
		return Spec{}, fault.WithHint(fmt.Errorf("%s needs a version", tool),
			"write %s@VERSION; `cuenv list %s --remote` shows them", tool, tool)
	case !named:
		tool, version = defaultTool, text
	}
	v, err := ParseVersion(version)
	if err != nil {
		return Spec{}, err
	}
	return Spec{Tool: tool, Version: v}, nil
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
