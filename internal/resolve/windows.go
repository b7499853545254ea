package resolve

import (
	"cmp"
	"path/filepath"

	"cuenv/internal/tools"
	"cuenv/versions"
)

func (a *Activation) addWindowsToolkit(i versions.Installation) {
	home := a.inventory.Home(i.Path)
	a.addDLLs(i.Path)
	root := i.Path
	if i.Version.Compare("5") < 0 { // The build rules of that time join names to it as it is, and read these too.
		root += `\`
		a.Change.Set("CUDA_BIN_PATH", home.Bin())
		a.Change.Set("CUDA_INC_PATH", filepath.Join(i.Path, "include"))
		a.Change.Set("CUDA_LIB_PATH", home.Lib())
	}
	a.Change.Set("CUDA_PATH", root)
	a.Change.Set(tools.WindowsVariable(i.Version), root)
}

// addDLLs puts a tree's programs and DLLs on PATH. From CUDA 13 the DLLs lie in bin\x64.
func (a *Activation) addDLLs(root string) {
	a.Change.Prepend("PATH", filepath.Join(root, "bin"))
	a.Change.Prepend("PATH", cmp.Or(a.inventory.World.Files.Glob(root, "bin/x64")...))
}

func (a *Activation) addWindowsLibrary(i versions.Installation) {
	a.addDLLs(i.Path)
	roots := []string{i.Path}
	if toolkit, ok := a.Playing(tools.Toolkit); ok {
		roots = append(roots, toolkit.Path)
	}
	for _, root := range roots {
		a.Change.Prepend("INCLUDE", filepath.Join(root, "include"))
		a.Change.Prepend("LIB", a.inventory.Home(root).Lib())
	}
}
