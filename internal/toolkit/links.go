package toolkit

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"cuenv/internal/files"
)

// LinkTargets gives a toolkit in the targets layout its include and lib64.
func (h Home) LinkTargets() error {
	for _, target := range files.Glob(string(h), "targets/*-linux") {
		for name, within := range map[string]string{"include": "include", "lib64": "lib"} {
			if err := files.LinkIfAbsent(filepath.Join("targets", filepath.Base(target), within), h.path(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// LinkLibraryNames adds the names by which the linker and the loader look for a
// library, which old installers may leave to their script. It keeps out of stubs,
// where libcuda.so.1 would hide the driver.
func (h Home) LinkLibraryNames() error {
	for _, library := range slices.Concat(files.Glob(string(h), "lib/lib*.so.*"), files.Glob(string(h), "lib64/lib*.so.*")) {
		dir, name := filepath.Split(library)
		stem, _, _ := strings.Cut(name, ".so.")
		for _, alias := range append(sonames(library), stem+".so") {
			if filepath.Base(alias) != alias {
				continue
			}
			if err := files.LinkIfAbsent(name, filepath.Join(dir, alias)); err != nil {
				return err
			}
		}
	}
	return nil
}

func sonames(library string) []string {
	f, err := elf.Open(library)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.DynString(elf.DT_SONAME)
	return names
}
