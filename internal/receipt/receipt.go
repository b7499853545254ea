// Package receipt records, inside each installed tree, what went into it.
package receipt

import (
	"path/filepath"
	"slices"

	"cuenv/internal/fault"
	"cuenv/internal/files"
	"cuenv/versions"
)

const format = 1

// The packages have a file of their own, because hooks and shims read only the short one.
const (
	SummaryFile  = ".cuenv/receipt.json"
	PackagesFile = ".cuenv/packages.json"
)

// Receipt says what an installed tree is.
type Receipt struct {
	Format     int              `json:"format"`
	Tool       string           `json:"tool"`
	Version    versions.Version `json:"version"`
	ForCUDA    versions.Version `json:"for_cuda,omitempty"`
	Source     string           `json:"source"`
	Platform   string           `json:"platform"`
	Profile    versions.Profile `json:"profile,omitempty"`
	Components []string         `json:"components,omitempty"`
	// Whole says that the tree came in one piece, so its source has nothing to add.
	Whole bool `json:"whole,omitempty"`
	// Size is that of the tree's files. The first release did not record it.
	Size int64 `json:"size,omitempty"`
	// Fixups is the revision of cuenv's own changes that the tree has.
	Fixups int `json:"fixups,omitempty"`
	// Hashed says that the checksums of the tree's files were recorded.
	Hashed bool `json:"hashed,omitempty"`
	// Programs are the few files whose loss every activation looks for, as paths inside the tree.
	Programs []string `json:"programs,omitempty"`
}

// Package is one file that was fetched. It has no address, so that any mirror serves.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Build   string `json:"build,omitempty"`
	SHA256  string `json:"sha256"`
	Size    int64  `json:"size"`
	License string `json:"license,omitempty"`
}

type packageList struct {
	Format   int       `json:"format"`
	Packages []Package `json:"packages"`
}

// Read returns the receipt of an installed tree.
func Read(i versions.Installation) (Receipt, error) {
	var r Receipt
	err := files.ReadRecord(filepath.Join(i.Path, SummaryFile), &r, &r.Format, format)
	return r, adviseReinstall(err, i)
}

// Packages returns what was fetched for an installed tree.
func Packages(i versions.Installation) ([]Package, error) {
	var list packageList
	err := files.ReadRecord(filepath.Join(i.Path, PackagesFile), &list, &list.Format, format)
	return list.Packages, adviseReinstall(err, i)
}

func adviseReinstall(err error, i versions.Installation) error {
	spec := versions.Spec{Tool: i.Tool, Version: i.Version}
	return fault.OrHint(err, "run `cuenv verify --repair %s`; or `cuenv uninstall %[1]s`, then `cuenv install %[1]s`", spec)
}

// Write puts the receipt and the package list into the tree at dir.
func Write(dir string, r Receipt, packages []Package) error {
	r.Format = format
	if err := files.WriteRecord(filepath.Join(dir, PackagesFile), packageList{Format: format, Packages: packages}); err != nil {
		return err
	}
	return files.WriteRecord(filepath.Join(dir, SummaryFile), r)
}

// Lacks names what options ask for beyond this tree.
func (r Receipt) Lacks(options versions.Options) []string {
	var lacking []string
	if !r.Profile.Includes(options.Profile) {
		lacking = append(lacking, "the "+string(options.Profile)+" profile")
	} else if r.Profile == versions.ProfileRuntime && options.Profile == "" { // Whoever names no profile expects nvcc.
		lacking = append(lacking, "the compiler")
	}
	for _, name := range options.Components {
		if !slices.Contains(r.Components, name) {
			lacking = append(lacking, name)
		}
	}
	return lacking
}
