package cmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/tools"
	"cuenv/versions"
)

func parseSpecs(args []string) ([]versions.Spec, error) {
	var specs []versions.Spec
	for _, arg := range args {
		spec, err := versions.ParseSpec(arg, tools.Names())
		if err != nil {
			return nil, usage(err)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// parseChoice is parseSpecs for a command that takes one version of each tool.
func parseChoice(args []string) ([]versions.Spec, error) {
	specs, err := parseSpecs(args)
	for n, spec := range specs {
		if slices.ContainsFunc(specs[:n], func(s versions.Spec) bool { return s.Tool == spec.Tool }) {
			return nil, usage(fault.WithHint(fmt.Errorf("%s is named twice", spec.Tool), "give one version for each tool"))
		}
	}
	return specs, err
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

// isFileArgument goes by the argument's form first, so that a file named 12.4 cannot stand in for the version.
func isFileArgument(arg string) bool {
	if _, err := versions.ParseSpec(arg, tools.Names()); err == nil {
		return false
	}
	suffixes := strings.Fields(".run .deb .sh .bz2 .xz .gz .zst .bundle .tgz .tar .zip .exe .msi")
	return strings.ContainsAny(arg, `/\`) || fsutil.Direct.Exists(arg) || slices.Contains(suffixes, filepath.Ext(arg))
}

// parseVersionList reads versions of one tool, which commas may part.
func parseVersionList(tool string, args []string) (specs []versions.Spec, err error) {
	for _, word := range strings.FieldsFunc(strings.Join(args, ","), func(r rune) bool { return r == ',' }) {
		version, err := versions.ParseVersion(strings.TrimPrefix(strings.TrimSpace(word), tool+"@"))
		if err != nil {
			return nil, usage(err)
		}
		if spec := (versions.Spec{Tool: tool, Version: version}); !slices.Contains(specs, spec) {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}
