package ide

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/beevik/etree"
)

// editXML lets change alter the root of the document in text, or in fresh if that is empty.
func editXML(text, fresh string, change func(root *etree.Element)) (string, error) {
	model, doc := etree.NewDocument(), etree.NewDocument()
	if err := model.ReadFromString(fresh); err != nil {
		return "", err
	}
	if strings.TrimSpace(text) == "" {
		text = fresh
	}
	// It is decoded already.
	doc.ReadSettings = etree.ReadSettings{PreserveCData: true,
		CharsetReader: func(_ string, r io.Reader) (io.Reader, error) { return r, nil }}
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
