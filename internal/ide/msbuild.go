package ide

import (
	"path/filepath"
	"strings"

	"github.com/beevik/etree"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
)

func (p Project) visualStudio() []file {
	props := file{name: "Directory.Build.props", merge: p.mergeProps}
	if len(cuda.HomeAt(fsutil.Direct, p.Toolkit.Path).BuildRules(".props")) == 0 {
		props.advice = p.Toolkit.String() + " has no MSBuild rules here, so it sets only directories"
	}
	if p.wantsLegacy() {
		return append([]file{props}, p.legacyFiles()...)
	}
	return []file{props}
}

func (p Project) mergeProps(text string) (string, error) {
	return editXML(text, "<Project>\n</Project>\n", func(root *etree.Element) {
		fill(childWith(root, "PropertyGroup", "Label", ownName), p.addProperties)
		fill(childWith(root, "ItemDefinitionGroup", "Label", ownName), func(group *etree.Element) {
			extend := func(tool, list, dirs string) {
				group.CreateElement(tool).CreateElement(list).SetText(dirs + "%(" + list + ")")
			}
			extend("ClCompile", "AdditionalIncludeDirectories", msbuildList(p.includeDirs(), ""))
			extend("CudaCompile", "Include", msbuildList(p.includeDirs(), ""))
			extend("Link", "AdditionalLibraryDirectories", msbuildList(p.libraryParents(), `\$(Platform)`))
		})
	})
}

func (p Project) addProperties(group *etree.Element) {
	home := cuda.HomeAt(fsutil.Direct, p.Toolkit.Path)
	group.CreateElement("CudaToolkitCustomDir").SetText(msbuildText(p.Toolkit.Path + string(filepath.Separator)))
	// This file is read before the C++ rules, and CUDA's have to come after them.
	for _, rule := range [][2]string{{"ForceImportAfterCppProps", ".props"}, {"ForceImportAfterCppTargets", ".targets"}} {
		for _, path := range home.BuildRules(rule[1]) {
			property := group.CreateElement(rule[0])
			property.CreateAttr("Condition", "'$("+rule[0]+")' == ''")
			property.SetText(msbuildText(path))
		}
	}
	for _, dir := range fsutil.Direct.Glob(p.Toolkit.Path, cuda.IntegrationDir+"/MSBuildExtensions") { // NVIDIA's samples import from this.
		group.CreateElement("CUDAPropsPath").SetText(msbuildText(dir))
	}
}

// libraryParents lists the directories that hold an x64 or a Win32.
func (p Project) libraryParents() []string {
	return p.below("lib", "C/common/lib", "shared/lib", "common/lib", "Common/lib")
}

// msbuildList ends each item with a semicolon.
func msbuildList(dirs []string, suffix string) (list string) {
	for _, dir := range dirs {
		list += msbuildText(dir) + suffix + ";"
	}
	return list
}

// msbuildText keeps a path from being read as a property, a list or a wildcard.
func msbuildText(text string) string {
	return strings.NewReplacer("%", "%25", "$", "%24", "@", "%40", ";", "%3B", "'", "%27", "*", "%2A", "?", "%3F").Replace(text)
}
