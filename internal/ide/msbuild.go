package ide

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"cuenv/internal/files"
	"cuenv/internal/toolkit"
)

func (p Project) visualStudio() []file {
	props := file{name: "Directory.Build.props", merge: p.mergeProps}
	if len(toolkit.Home(p.Toolkit.Path).BuildRules(".props")) == 0 {
		props.advice = p.Toolkit.String() + " has no MSBuild rules here, so it sets only directories"
	}
	if p.wantsLegacy() {
		return append([]file{props}, p.legacyFiles()...)
	}
	return []file{props}
}

// editXML lets change alter the root of the document in text, or in fresh if that is empty.
func editXML(text, fresh string, change func(root *etree.Element)) (string, error) {
	model, doc := etree.NewDocument(), etree.NewDocument()
	if err := model.ReadFromString(fresh); err != nil {
		return "", err
	}
	if strings.TrimSpace(text) == "" {
		text = fresh
	}
	doc.ReadSettings = etree.ReadSettings{PreserveCData: true, CharsetReader: func(_ string, r io.Reader) (io.Reader, error) { return r, nil }} // It is decoded already.
	doc.WriteSettings = etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true}
	if err := doc.ReadFromString(text); err != nil {
		return "", err
	}
	if root := doc.Root(); root == nil || root.Tag != model.Root().Tag {
		return "", fmt.Errorf("it holds no %s element", model.Root().Tag)
	}
	before, _ := doc.WriteToString() // Writing to memory does not fail.
	change(doc.Root())
	after, err := doc.WriteToString()
	if after == before { // However it is laid out.
		return text, err
	}
	return after, err
}

// childWith returns the child that has an attribute's value, adding it on a line of its own if need be.
func childWith(root *etree.Element, tag, attribute, value string) *etree.Element {
	for _, child := range root.SelectElements(tag) {
		if child.SelectAttrValue(attribute, "") == value {
			return child
		}
	}
	if last := len(root.Child) - 1; last >= 0 {
		if space, ok := root.Child[last].(*etree.CharData); ok && space.IsWhitespace() {
			root.RemoveChildAt(last)
		}
	}
	root.CreateText("\n  ")
	child := root.CreateElement(tag)
	child.CreateAttr(attribute, value)
	root.CreateText("\n")
	return child
}

// fill replaces what is inside a group of cuenv's, which stands one level deep.
func fill(group *etree.Element, add func(*etree.Element)) {
	laidOut := etree.NewDocument()
	fresh := laidOut.CreateElement("Project").CreateElement(group.Tag)
	add(fresh)
	laidOut.Indent(2)
	for _, token := range slices.Clone(group.Child) {
		group.RemoveChild(token)
	}
	for _, token := range slices.Clone(fresh.Child) {
		group.AddChild(token)
	}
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
	home := toolkit.Home(p.Toolkit.Path)
	group.CreateElement("CudaToolkitCustomDir").SetText(msbuildText(p.Toolkit.Path + string(filepath.Separator)))
	// This file is read before the C++ rules, and CUDA's have to come after them.
	for _, rule := range [][2]string{{"ForceImportAfterCppProps", ".props"}, {"ForceImportAfterCppTargets", ".targets"}} {
		for _, path := range home.BuildRules(rule[1]) {
			property := group.CreateElement(rule[0])
			property.CreateAttr("Condition", "'$("+rule[0]+")' == ''")
			property.SetText(msbuildText(path))
		}
	}
	for _, dir := range files.Glob(p.Toolkit.Path, toolkit.IntegrationDir+"/MSBuildExtensions") { // NVIDIA's samples import from this.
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
