// Package ide works out editors' and build tools' settings for a toolkit, as edits to the files that a project already has.
package ide

import (
	"fmt"
	"path/filepath"
	"slices"

	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/resolve"
	"cuenv/internal/tools"
	"cuenv/versions"
)

// ownName marks what is cuenv's among the user's settings.
const ownName = "cuenv"

// Project is a directory and what is selected in it.
type Project struct {
	resolve.Inventory
	Activation *resolve.Activation
	Toolkit    versions.Installation
	Dir        string
	// Program is the path of cuenv itself, and UserHome the user's home.
	Program, UserHome string
	// Editors are all those whose files are being written.
	Editors []string
	// Legacy asks for the files of Visual Studio 2005 and 2008.
	Legacy bool
}

// Edit is a file as it should be.
type Edit struct {
	Path, Text string
	Changed    bool
	// Personal says that the file is the user's own, and not the project's.
	Personal bool
	// Advice is the next step, if there is one.
	Advice string
}

// file is one that an editor reads. merge is given its text, which is empty if it is new.
type file struct {
	name   string
	merge  func(text string) (string, error)
	advice string
}

type editor struct {
	name  string
	files func(Project) []file
}

func editors() []editor {
	return []editor{{"vscode", Project.vscode}, {"clangd", Project.clangd}, {"cmake", Project.cmake}, {"vs", Project.visualStudio},
		{"jupyter", Project.jupyter}}
}

// Names lists the editors.
func Names() (names []string) {
	for _, e := range editors() {
		names = append(names, e.name)
	}
	return names
}

// Edits returns the files of an editor that Names lists.
func (p Project) Edits(name string) (edits []Edit, err error) {
	for _, f := range editors()[slices.Index(Names(), name)].files(p) {
		path := filepath.Join(p.Dir, f.name)
		if filepath.IsAbs(f.name) {
			path = f.name
		}
		old, err := fsutil.Direct.ReadLongText(path)
		if err != nil && !fsutil.Absent(err) {
			return nil, err
		}
		text, err := f.merge(old)
		if err != nil {
			return nil, fault.OrHint(fmt.Errorf("left %s alone: %w", path, err), "correct it or move it away, and run this again")
		}
		text = fsutil.EndLinesLike(old, text)
		edits = append(edits, Edit{Path: path, Text: text, Changed: text != old, Personal: path == f.name, Advice: f.advice})
	}
	return edits, nil
}

// below lists the directories that exist below any tree in use, out of those that patterns name.
func (p Project) below(patterns ...string) (dirs []string) {
	for _, active := range p.Activation.Active {
		for _, pattern := range patterns {
			if tool := tools.Named(active.Tool); tool.Role != tools.HostCompiler {
				dirs = append(dirs, fsutil.Direct.Glob(filepath.Join(active.Path, tool.SDKDir), pattern)...)
			}
		}
	}
	return dirs
}

// includeDirs covers toolkits, libraries, pocl, and each layout that the SDK has had.
func (p Project) includeDirs() []string {
	return p.below("include", "include/cccl", "C/common/inc", "shared/inc", "common/inc", "Common")
}
