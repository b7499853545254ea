package tools

import (
	"cmp"
	"fmt"
	"slices"

	"cuenv/internal/cuda"
	"cuenv/internal/fault"
	"cuenv/versions"
)

// Want is a choice, narrowed by the lock and by the toolkit that it has to suit.
type Want struct {
	versions.Choice
	// Locked is the one version that will do, if the lock names it.
	Locked versions.Version
	// ForCUDA is the build that is needed, of a tool that has one for each CUDA.
	ForCUDA versions.Version
	// Runtime says that a toolkit's libraries alone will do.
	Runtime bool
}

// Want returns what a selection asks of a tool.
func (m *Machine) Want(s versions.Selection, tool string) (Want, error) {
	w := Want{Choice: s.Choice(tool), Locked: s.LockedVersion(tool), Runtime: tool == CUDA && s.Profile == versions.ProfileRuntime}
	if !Named(tool).PerCUDA {
		return w, nil
	}
	if w.ForCUDA = m.BuildFor(s); w.ForCUDA == "" {
		return w, fault.WithHint(fmt.Errorf("%s has a build for each CUDA, and no toolkit is selected", tool), "name one too, as in `cuenv use 12.4 %s`", w.Spec)
	}
	if slices.ContainsFunc(s.Locked, func(l versions.Spec) bool { return l.Tool == CUDA && cuda.BuildOf(l.Version) != w.ForCUDA }) {
		w.Locked = "" // The lock speaks of another toolkit than the one in use.
	}
	return w, nil
}

// BuildFor names the build of a library that suits a selection's toolkit, or else the machine's own. It may be "".
func (m *Machine) BuildFor(s versions.Selection) versions.Version {
	choice := s.Choice(CUDA)
	if choice.Version == versions.System {
		if found := m.Discovered(versions.Spec{Tool: CUDA, Version: versions.Latest}); len(found) > 0 {
			return cuda.BuildOf(found[0].Version)
		}
		return ""
	}
	version := cmp.Or(s.LockedVersion(CUDA), choice.Version)
	if version == versions.Latest || version.Compare("11") < 0 {
		if i, found, _ := m.Find(versions.Spec{Tool: CUDA, Version: version}, nil); found { // Activating the toolkit reports a failure.
			version = i.Version
		}
	}
	if version == versions.Latest {
		return ""
	}
	return cuda.BuildOf(version)
}

// Exact returns the spec with the locked version, if there is one.
func (w Want) Exact() versions.Spec {
	return versions.Spec{Tool: w.Tool, Version: cmp.Or(w.Locked, w.Version)}
}

// Takes reports whether a version will do.
func (w Want) Takes(v versions.Version) bool {
	return v.Matches(w.Version) && (w.Locked == "" || v == w.Locked)
}

// Accepts reports whether an installation will do. A lock promises checksums, which only cuenv's own trees have.
func (w Want) Accepts(i versions.Installation) bool {
	return w.Takes(i.Version) && i.ForCUDA == w.ForCUDA && (w.Locked == "" || i.Kind == versions.Installed)
}

// Best is Find for a want. Where a compiler is wanted, a toolkit that has only its libraries comes last.
func (m *Machine) Best(w Want, accept func(versions.Installation) bool) (versions.Installation, bool, error) {
	i, found, err := m.Find(w.Spec, accept)
	if !found || w.Runtime || !LibrariesOnly(i) {
		return i, found, err
	}
	if other, found, err := m.Find(w.Spec, func(i versions.Installation) bool { return accept(i) && !LibrariesOnly(i) }); found || err != nil {
		return other, found, err
	}
	return i, true, nil
}

// OwnCopy returns the tree of cuenv's that meets a want, passing over linked and found installations.
func (m *Machine) OwnCopy(w Want) (versions.Installation, bool, error) {
	return m.Best(w, func(i versions.Installation) bool { return i.Kind == versions.Installed && w.Accepts(i) })
}

// Chosen returns the installation that a selection comes to for a tool.
func (m *Machine) Chosen(s versions.Selection, tool string) (versions.Installation, bool, error) {
	w, err := m.Want(s, tool)
	if err != nil {
		return versions.Installation{}, false, err
	}
	return m.Best(w, w.Accepts)
}

// Require is Chosen, with an error that says how to get what is missing.
func (m *Machine) Require(s versions.Selection, tool string) (versions.Installation, error) {
	i, found, err := m.Chosen(s, tool)
	if found || err != nil {
		return i, err
	}
	w, _ := m.Want(s, tool)
	what := Label(versions.Installation{Tool: tool, Version: w.Exact().Version, ForCUDA: w.ForCUDA})
	why, command := "", "cuenv install "+w.String()
	if w.Locked != "" {
		why, command = " (locked by "+s.LockFile+")", "cuenv install"
	} else if w.SetBy != "" {
		why = " (set by " + w.SetBy + ")"
	}
	return i, fault.WithHint(fmt.Errorf("%s is not installed%s", what, why), "%s", cmp.Or(Named(tool).Obtain, "run `"+command+"`"))
}

// Label names an installation, with its build if a version has several.
func Label(i versions.Installation) string {
	if i.ForCUDA != "" {
		return i.String() + " for cuda " + string(i.ForCUDA)
	}
	return i.String()
}

// Content returns a selection's options, with the toolkit's components that its other tools load.
func Content(s versions.Selection) versions.Options {
	options := s.Options
	for _, choice := range s.Choices {
		if choice.Version != versions.System {
			options.Components = slices.Concat(options.Components, Named(choice.Tool).Loads)
		}
	}
	options.Components = slices.Compact(slices.Sorted(slices.Values(options.Components)))
	return options
}

// CheckBuild refuses what cannot name a tree of the store, as read from someone else's file.
func CheckBuild(tool string, version, forCUDA versions.Version) error {
	if !slices.Contains(Names(), tool) {
		return fault.WithHint(fmt.Errorf("%.40q is not a tool", tool), "a later cuenv may know it")
	}
	exact := func(v versions.Version) bool {
		parsed, err := versions.ParseVersion(string(v))
		return err == nil && parsed == v && v != versions.System && v != versions.Latest
	}
	if !exact(version) {
		return fmt.Errorf("%.40q is not an exact version", version)
	}
	if perCUDA := Named(tool).PerCUDA; perCUDA && !exact(forCUDA) || !perCUDA && forCUDA != "" {
		return fmt.Errorf("%s has no build for cuda %.40q", tool, forCUDA)
	}
	return nil
}
