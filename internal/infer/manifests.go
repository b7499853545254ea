package infer

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"cuenv/internal/tomlfile"
)

// maxParsed is the size up to which a file is checked by a parser, whose tree takes tens of times the memory.
const maxParsed = 1 << 20

func checkTOML(name, text string) error {
	if tomlfile.HasConflict(text) {
		return errors.New("a merge left its conflict marks in it")
	}
	if len(text) > maxParsed {
		return nil
	}
	var nothing struct{}
	_, err := tomlfile.Decode(name, text, &nothing, new(int), 1)
	return err
}

func (f *file) readRequirements(text string) error {
	numbered(text, func(n int, line string) { f.readRequirement(n, strings.TrimSuffix(uncomment(line), `\`), Declared) })
	return nil
}

var (
	tomlPair    = lazily(`^\s*["']?([\w.-]+)["']?\s*=\s*(.*)`)
	innerString = lazily(`\b(version|build)\s*=\s*["']([^"']*)|\bextras\s*=\s*\[([^\]]*)`)
)

// readManifest reads pyproject.toml, pixi.toml and Pipfile. A dependency is a string in a list, or a key in a table.
func (f *file) readManifest(text string) error {
	if err := checkTOML(f.name, text); err != nil {
		return err
	}
	var table, key string
	numbered(text, func(n int, line string) {
		line = uncomment(line)
		pair := tomlPair().FindStringSubmatch(line)
		if pair != nil {
			key = pair[1]
		} else if strings.HasPrefix(line, "[") {
			table, key = strings.Trim(line, "[] \t"), ""
		}
		quoted := quotedText().FindAllStringSubmatch(line, -1)
		listsPackages := strings.HasSuffix(table, "dependencies") || strings.HasSuffix(table, "packages") ||
			strings.HasSuffix(table, "dependency-groups")
		switch {
		case pair != nil && strings.HasSuffix(table, "system-requirements") && key == "cuda" && len(quoted) > 0:
			major, _, _ := strings.Cut(quoted[0][1]+quoted[0][2], ".")
			f.Wishes = append(f.Wishes, Wish{Evidence: f.at(n, "is for CUDA %s", major), Version: seriesOf(major),
				Strength: f.strength(Container)})
		case pair != nil && listsPackages && !strings.HasPrefix(pair[2], "["):
			f.readRequirement(n, key+keyedRequirement(pair[2]), Declared)
		}
		for _, m := range quoted {
			if listsPackages && (pair == nil || strings.HasPrefix(pair[2], "[")) || strings.HasSuffix(key, "dependencies") || key == "requires" {
				f.readRequirement(n, m[1]+m[2], Declared)
			} else {
				f.readAddress(n, m[1]+m[2], Declared)
			}
		}
	})
	return nil
}

// keyedRequirement turns the value of a dependency's key into what would follow its name in a requirements file.
func keyedRequirement(value string) string {
	if !strings.HasPrefix(value, "{") {
		return " " + strings.Trim(value, `"' `)
	}
	var extras, version, build string
	for _, m := range innerString().FindAllStringSubmatch(value, -1) {
		switch m[1] {
		case "version":
			version = m[2]
		case "build":
			build = m[2]
		default:
			extras = m[3]
		}
	}
	return "[" + extras + "] " + strings.TrimSpace(version+" "+build)
}

// readPythonLock reads the locks of uv, Poetry and PDM, which have a table for each package.
func (f *file) readPythonLock(text string) error {
	if err := checkTOML(f.name, text); err != nil {
		return err
	}
	var current pkg
	var at int
	finish := func() {
		if current.name != "" {
			f.readPackage(at, current, Locked)
		}
		current = pkg{}
	}
	numbered(text, func(n int, line string) {
		key, value, _ := strings.Cut(line, "=")
		switch value = strings.Trim(uncomment(value), `"' `); strings.TrimRight(key, " ") {
		case "[[package]]", "[[packages]]":
			finish()
		case "name":
			current.name, at = value, n
		case "version":
			if current.name != "" && current.version == "" {
				current.version, current.build, _ = strings.Cut(value, "+")
			}
		case "source", "url":
			if m := wheelIndex().FindStringSubmatch(value); m != nil && current.build == "" {
				current.build = m[1]
			}
		}
	})
	finish()
	return nil
}

// readCondaLock reads pixi.lock, conda-lock.yml and conda's explicit lists, which all give the address of each package.
func (f *file) readCondaLock(text string) error {
	if _, err := parseYAML(text); err != nil && !strings.Contains(text, "@EXPLICIT") {
		return err
	}
	numbered(text, func(n int, line string) {
		if !strings.Contains(line, "/win-64/") && !strings.Contains(line, "/osx-") {
			f.readAddress(n, uncomment(line), Locked)
		}
	})
	return nil
}

func (f *file) readEnvironment(text string) error {
	root, err := parseYAML(text)
	eachScalar(root, "", func(key string, value *yaml.Node) {
		if key == "dependencies" || key == "pip" || key == "channels" {
			f.readRequirement(value.Line, value.Value, Declared)
		}
	})
	return err
}

func parseYAML(text string) (*yaml.Node, error) {
	var root yaml.Node
	if len(text) > maxParsed {
		return &root, nil
	}
	return &root, yaml.Unmarshal([]byte(text), &root)
}

// eachScalar visits each value with the key that it lies under. Aliases are not followed.
func eachScalar(node *yaml.Node, key string, visit func(key string, value *yaml.Node)) {
	if node.Kind == yaml.ScalarNode {
		visit(key, node)
	}
	for n, child := range node.Content {
		if node.Kind != yaml.MappingNode {
			eachScalar(child, key, visit)
		} else if n%2 == 1 {
			eachScalar(child, node.Content[n-1].Value, visit)
		}
	}
}
