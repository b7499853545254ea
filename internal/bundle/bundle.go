// Package bundle packs installed trees into one file, and unpacks them under any other path.
// A bundle is a zstd-compressed tar archive: a manifest, then a numbered directory for each tree.
package bundle

import (
	"path/filepath"
	"strings"

	"cuenv/internal/store"
)

const (
	format       = 1
	manifestName = "cuenv-bundle.json"
	// treeMark stands for a tree's own path in the few files that have to name it.
	treeMark = "@CUENV_TREE@"
)

type manifest struct {
	Format   int    `json:"format"`
	Platform string `json:"platform"`
	Trees    []tree `json:"trees"`
}

type tree struct {
	Receipt  store.Receipt   `json:"receipt"`
	Packages []store.Package `json:"packages"`
}

// namesItsTree reports whether a file is of the one kind that holds its tree's path: pkg-config's.
func namesItsTree(name string) bool { return strings.EqualFold(filepath.Ext(name), ".pc") }
