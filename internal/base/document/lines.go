package document

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/base/fieldpath"
)

// At returns the part of d at path. Past what exists, it has the node of the
// deepest part that does, and no value.
func (d Document) At(path fieldpath.Path) Document {
	value, _ := path.Get(d.Value)
	node := d.Node
	for _, step := range path {
		parent := Resolve(node)
		all := entries(parent)
		if i := slices.IndexFunc(all, func(e entry) bool { return e.key == step.Key }); i >= 0 {
			node = all[i].value
		} else if parent.Kind == yaml.SequenceNode && step.InList && step.Index >= 0 && step.Index < len(parent.Content) {
			node = parent.Content[step.Index]
		} else {
			break
		}
	}
	return Document{Node: node, Value: value}
}

// entry is a key as it was typed, and its value.
type entry struct {
	key   string
	value *yaml.Node
}

// entries lists a map's own entries, and then those that it takes over with <<.
func entries(node *yaml.Node) (own []entry) {
	var merged []entry
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		key, value := node.Content[i], *node.Content[i+1]
		// A map or a list starts on the line after its key, and people look for the key.
		switch value.Line = key.Line; {
		case key.Tag != "!!merge":
			own = append(own, entry{Resolve(key).Value, &value})
		case value.Kind == yaml.SequenceNode:
			for _, source := range value.Content {
				merged = append(merged, entries(Resolve(source))...)
			}
		default:
			merged = append(merged, entries(Resolve(&value))...)
		}
	}
	return append(own, merged...)
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Renumber changes the line of node and of all below it.
func Renumber(node *yaml.Node, lineOf func(int) int) {
	node.Line = lineOf(node.Line)
	for _, child := range node.Content {
		Renumber(child, lineOf)
	}
}
