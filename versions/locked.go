package versions

import (
	"fmt"

	"cuenv/internal/fsutil"
	"cuenv/internal/lockfile/syntax"
)

// LockFile is the name of the file, beside a project file, that fixes the project's versions.
const LockFile = "cuenv.lock"

// readLocked returns the versions that a lock fixes for a platform. They stand
// at its top, so a switch never parses the packages below them.
func readLocked(files fsutil.View, path, platform string, tools []string) ([]Spec, error) {
	text, err := files.ReadLongText(path)
	if err != nil {
		return nil, err
	}
	return parseLocked(path, text, platform, tools)
}

func parseLocked(path, text, platform string, tools []string) ([]Spec, error) {
	lock, err := syntax.ParseHead(path, text)
	if err != nil {
		return nil, err
	}
	var locked []Spec
	for _, tool := range tools {
		if text, named := lock.Versions[platform][tool]; named {
			if !isExact(text) {
				return nil, syntax.AdviseRelock(fmt.Errorf("%s: %.60q is not an exact version of %s", path, text, tool))
			}
			locked = append(locked, Spec{Tool: tool, Version: Version(text)})
		}
	}
	return locked, nil
}

// LockedVersion returns the version that the lock fixes for a tool, or "".
// It counts only while it matches the tool's choice.
func (s Selection) LockedVersion(tool string) Version {
	choice := s.Choice(tool)
	for _, spec := range s.Locked {
		if spec.Tool == tool && (choice.Origin == FromSystem || spec.Version.Matches(choice.Version)) {
			return spec.Version
		}
	}
	return ""
}
