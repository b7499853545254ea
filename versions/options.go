package versions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cuenv/internal/fault"
)

// Profile is a named set of toolkit components.
type Profile string

// The profiles. ProfileRuntime is libraries with no compiler, and ProfileMinimal a compiler with no
// libraries. ProfileDefault holds both, and ProfileFull holds that.
const (
	ProfileRuntime Profile = "runtime"
	ProfileMinimal Profile = "minimal"
	ProfileDefault Profile = "default"
	ProfileFull    Profile = "full"
)

var profiles = []Profile{ProfileRuntime, ProfileMinimal, ProfileDefault, ProfileFull}

// ParseProfile reads a profile's name.
func ParseProfile(text string) (Profile, error) {
	p := Profile(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(profiles, p) {
		return "", fault.WithHint(fmt.Errorf("%.60q is not a profile", text),
			"the profiles are minimal, default and full, and runtime for libraries alone")
	}
	return p, nil
}

// Includes reports whether p holds all of other. Every profile includes the empty one.
func (p Profile) Includes(other Profile) bool {
	return slices.Index(profiles, p) >= slices.Index(profiles, other) && (p != ProfileMinimal || other != ProfileRuntime)
}

// LibraryPath says whether a toolkit's libraries go on LD_LIBRARY_PATH.
type LibraryPath string

// LibraryPathAuto adds them unless they would shadow the Python environment's own.
const (
	LibraryPathAuto   LibraryPath = "auto"
	LibraryPathAlways LibraryPath = "true"
	LibraryPathNever  LibraryPath = "false"
)

// Options are a project's settings beside its versions. A zero field is not set.
type Options struct {
	Profile     Profile
	Components  []string
	LibraryPath LibraryPath
}

// inherit fills what o leaves unset from a file further away.
func (o *Options) inherit(outer Options) {
	o.Profile = cmp.Or(o.Profile, outer.Profile)
	o.LibraryPath = cmp.Or(o.LibraryPath, outer.LibraryPath)
	if o.Components == nil {
		o.Components = outer.Components
	}
}
