package versions

import (
	"fmt"
	"strings"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/tomlfile"
)

// LockFile is the name of the file, beside a project file, that fixes the project's versions.
const LockFile = "cuenv.lock"

const lockFormat = 1

// readLocked returns the versions that a lock fixes for a platform. They stand
// at its top, so a switch never parses the packages below them.
func readLocked(path, platform string, tools []string) ([]Spec, error) {
	text, err := fsutil.ReadLongText(path)
	if err != nil {
		return nil, err
	}
	return parseLocked(path, text, platform, tools)
}

func parseLocked(path, text, platform string, tools []string) ([]Spec, error) {
	if head, rest, _ := strings.Cut(text, "\n[contents."); !strings.Contains(rest, "[versions") && !tomlfile.HasConflict(rest) {
		text = head + "\n"
	}
	if !strings.Contains(text, "[contents.") && len(text) > fsutil.MaxText {
		return nil, adviseRelock(fmt.Errorf("%s has more than %d KiB before its first package", path, fsutil.MaxText>>10))
	}
	var lock struct {
		Format   int
		Versions map[string]map[string]string
	}
	if _, err := tomlfile.Decode(path, text, &lock, &lock.Format, lockFormat); err != nil {
		return nil, adviseRelock(err)
	}
	var locked []Spec
	for _, tool := range tools {
		if text, named := lock.Versions[platform][tool]; named {
			if !isExact(text) {
				return nil, adviseRelock(fmt.Errorf("%s: %.60q is not an exact version of %s", path, text, tool))
			}
			locked = append(locked, Spec{Tool: tool, Version: Version(text)})
		}
	}
	return locked, nil
}

func adviseRelock(err error) error {
	return fault.OrHint(err, "restore it from version control, or delete it and run `cuenv lock`")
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
