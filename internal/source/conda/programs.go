package conda

import (
	"slices"
	"strings"

	"cuenv/internal/source"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// programRecipe is for a tool whose descriptor says all there is to say, such as a host compiler.
func programRecipe(c tools.Conda, subdir string, m tools.Machine) recipe {
	forPlatform := func(names []string) (expanded []string) {
		for _, name := range names {
			expanded = append(expanded, strings.ReplaceAll(name, "{platform}", subdir))
		}
		return expanded
	}
	own := forPlatform(c.Packages)
	return recipe{
		packages: own,
		releases: func(c catalogue, _ versions.Version) []versions.Version { return c.versionsOf(own[0]) },
		specs: func(_ catalogue, r source.Request) (specs, components []string, err error) {
			return append([]string{own[0] + "==" + string(r.Version)}, forPlatform(c.With)...), nil, nil
		},
		shape: func(dir string, linked []record) error {
			for _, p := range linked {
				if slices.Contains(c.RunOnly, p.Name) {
					if err := keepForRunning(dir, p); err != nil {
						return err
					}
				}
			}
			if c.Shape == nil {
				return nil
			}
			return c.Shape(m, dir)
		},
	}
}
