package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// parseSpecs reads arguments. Unless repeats are allowed, each tool may be named once.
func parseSpecs(args []string, repeats bool) ([]versions.Spec, error) {
	var specs []versions.Spec
	for _, arg := range args {
		spec, err := versions.ParseSpec(arg, tools.Names())
		if err != nil {
			return nil, usage(err)
		}
		if !repeats && slices.ContainsFunc(specs, func(s versions.Spec) bool { return s.Tool == spec.Tool }) {
			return nil, usage(fault.WithHint(fmt.Errorf("%s is named twice", spec.Tool), "give one version for each tool"))
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// contentFlags say how much of a toolkit is wanted.
type contentFlags struct {
	profile string
	with    []string
}

func (f *contentFlags) addTo(c *cobra.Command) {
	c.Flags().StringVar(&f.profile, "profile", "", "how much of the toolkit: minimal, default or full, or runtime for the libraries alone")
	c.Flags().StringSliceVar(&f.with, "with", nil, "components on top of the profile, such as cublas,nvrtc")
	completeFlag(c, "profile", []string{"minimal", "default", "full", "runtime"})
	completeFlag(c, "with", cuda.ComponentNames())
}

func (f *contentFlags) parse() (options versions.Options, err error) {
	if f.profile != "" {
		if options.Profile, err = versions.ParseProfile(f.profile); err != nil {
			return options, usage(err)
		}
	}
	for _, name := range f.with {
		options.Components = append(options.Components, strings.ToLower(strings.TrimSpace(name)))
	}
	return options, usage(cuda.CheckComponents(options.Components))
}

// withContent returns a selection whose profile gives way to the flags', and whose components gain theirs.
func withContent(s versions.Selection, flags versions.Options) (versions.Selection, error) {
	s.Profile = cmp.Or(flags.Profile, s.Profile)
	s.Components = slices.Concat(s.Components, flags.Components)
	return s, cuda.CheckComponents(s.Components)
}
