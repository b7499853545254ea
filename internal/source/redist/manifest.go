package redist

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"cuenv/internal/source/download"
	"cuenv/versions"
)

// manifest lists a release's packages by name. It is read by shape, since keys come
// and go: at each level objects are children, and all else is description.
type manifest map[string]manifestPackage

type manifestPackage struct {
	version, licence string
	// platforms hold archives by variant, such as cuda12; a platform that has no variants uses "".
	platforms map[string]map[string]packageFile
}

type packageFile struct {
	Path   string      `json:"relative_path"`
	SHA256 string      `json:"sha256"`
	MD5    string      `json:"md5"`
	Size   json.Number `json:"size"` // a string in the files seen
}

type object map[string]json.RawMessage

func (o object) text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text) // Absent and odd descriptions alike are empty.
	return text
}

// children calls visit for each member that is itself an object.
func (o object) children(visit func(key string, raw json.RawMessage, child object) error) error {
	for key, raw := range o {
		var child object
		if json.Unmarshal(raw, &child) != nil || child == nil {
			continue
		}
		if err := visit(key, raw, child); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func parseManifest(data []byte) (manifest, error) {
	var release object
	if err := json.Unmarshal(data, &release); err != nil {
		return nil, err
	}
	m := manifest{}
	return m, release.children(func(name string, _ json.RawMessage, fields object) error {
		p := manifestPackage{version: fields.text("version"), licence: fields.text("license"), platforms: map[string]map[string]packageFile{}}
		m[name] = p
		return fields.children(func(platform string, raw json.RawMessage, child object) error {
			p.platforms[platform] = map[string]packageFile{}
			add := func(variant string, raw json.RawMessage, fields object) error {
				if fields["relative_path"] == nil {
					return nil
				}
				f, err := parseFile(raw)
				p.platforms[platform][variant] = f
				return err
			}
			if child["relative_path"] != nil {
				return add("", raw, child)
			}
			return child.children(add)
		})
	})
}

func (m manifest) listsFiles() bool {
	for _, p := range m {
		for _, variants := range p.platforms {
			if len(variants) > 0 {
				return true
			}
		}
	}
	return false
}

func parseFile(raw json.RawMessage) (f packageFile, err error) {
	if err := json.Unmarshal(raw, &f); err != nil {
		return f, err
	}
	if !filepath.IsLocal(f.Path) || strings.ContainsAny(f.Path, ":?#%") {
		return f, fmt.Errorf("%q is not a path below the manifest", f.Path)
	}
	if f.checksum() != "" && !download.IsChecksum(f.checksum()) {
		return f, fmt.Errorf("%.70q is not a checksum", f.checksum())
	}
	return f, nil
}

func (f packageFile) checksum() string { return strings.ToLower(cmp.Or(f.SHA256, f.MD5)) }

// file returns a package's archive for a platform and a CUDA version.
func (m manifest) file(name, platform string, toolkit versions.Version) (packageFile, bool) {
	for _, variant := range []string{"cuda" + string(toolkit.Truncate(2)), "cuda" + string(toolkit.Truncate(1)), ""} {
		if f, ok := m[name].platforms[platform][variant]; ok {
			return f, true
		}
	}
	return packageFile{}, false
}
