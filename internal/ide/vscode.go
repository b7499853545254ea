package ide

import (
	"path/filepath"

	"github.com/tailscale/hujson"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
)

func (p Project) vscode() []file {
	return []file{
		{".vscode/c_cpp_properties.json", p.mergeProperties,
			`if there are several configurations, pick cuenv with "C/C++: Select a Configuration"`},
		{".vscode/settings.json", mergeAssociations, ""},
	}
}

func (p Project) mergeProperties(text string) (string, error) {
	return editJSON(text, func(root node) {
		root.member("version", hujson.Int(4))
		own := root.arrayAt("configurations").own()
		earlier := own.textAt("compilerPath")
		own.set("compilerPath", cuda.HomeAt(fsutil.Direct, p.Toolkit.Path).NVCC())
		includes := own.arrayAt("includePath")
		if len(includes.texts()) == 0 {
			includes.add(literal("${workspaceFolder}/**"))
		}
		includes.keep(p.includeDirs(), func(dir string) bool {
			return earlier != "" && fsutil.Within(filepath.Join(earlier, "../../include"), dir) || p.InAStore(dir)
		})
	})
}

func mergeAssociations(text string) (string, error) {
	return editJSON(text, func(root node) {
		for _, pattern := range []string{"*.cu", "*.cuh"} {
			root.objectAt("files.associations").member(pattern, literal("cuda-cpp"))
		}
	})
}
