package ide

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuenv/internal/fsutil"
)

const databaseName = "compile_commands.json"

// compilationDatabase returns the one that clangd finds by itself, if any. Otherwise own says whether cuenv's preset makes one.
func (p Project) compilationDatabase() (path string, own bool) {
	for _, dir := range []string{"", "build"} {
		if path := filepath.Join(p.Dir, dir, databaseName); fsutil.Direct.Exists(path) {
			return path, false
		}
	}
	presets, _ := fsutil.Direct.ReadLongText(filepath.Join(p.Dir, presetsFile)) // Most projects have none.
	return "", slices.Contains(p.Editors, "cmake") || strings.Contains(presets, `"`+ownName+`"`)
}

// includesInOptionFiles returns the include flags that CMake's makefiles hand to nvcc in files, which clangd does not read.
func includesInOptionFiles(database string) (flags []string) {
	var commands []struct{ Directory, Command string }
	if data, err := fsutil.Direct.Read(database); err != nil || json.Unmarshal(data, &commands) != nil {
		return nil // clangd reports a database that it cannot read.
	}
	const word = `("[^"]*"|\S+)`
	optionsFile, include := regexp.MustCompile(`--options-file `+word), regexp.MustCompile(`(-I|-isystem)[ =]?`+word)
	for _, c := range commands {
		for _, file := range optionsFile.FindAllStringSubmatch(c.Command, -1) {
			text, _ := fsutil.Direct.ReadText(filepath.Join(c.Directory, strings.Trim(file[1], `"`))) // The build may have been cleaned.
			for _, found := range include.FindAllStringSubmatch(text, -1) {
				if flag := found[1] + strings.Trim(found[2], `"`); !slices.Contains(flags, flag) {
					flags = append(flags, flag)
				}
			}
		}
	}
	return flags
}
