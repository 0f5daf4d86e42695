package generate

import (
	"regexp"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/settle/settle/internal/base/fieldpath"
)

type shape int

const (
	scalarShape shape = iota
	objectShape
	listShape
	mapShape
	freeShape // the schema allows anything
)

// rarity says when a field, and so all below it, may be generated.
type rarity int

const (
	ordinary rarity = iota
	focusOnly
	stalling // focusOnly, and last in its case, since Pods may then never run
	never
)

// node is a place in a CRD's schema. An element shares its list's name and key.
type node struct {
	name   string
	path   fieldpath.Path
	parent *node
	schema *structural.Structural
	limits structural.ValueValidation
	shape  shape
	fields []*node // sorted by name
	elem   *node

	required bool
	rarity   rarity
	pattern  *regexp.Regexp
	quantity bool
	replicas bool
	// literals are strings that CEL rules compare this field with.
	literals []any
	// seen are the samples' values.
	seen []any
	// guesses are plausible values for a scalar; vague means that nothing hinted at them.
	guesses []any
	vague   bool
	// refers is the kind of supporting object that this string names.
	refers string

	// core is the Kubernetes type that this object was recognised as, such as "Probe".
	core string
	// key is the Kubernetes field that this node was recognised as, such as "Probe.httpGet".
	key string
	// pointer marks a core field whose zero value differs from its absence.
	pointer bool
	// inPod marks core fields of a Pod or a look-alike; inTemplate, of the real type.
	inPod, inTemplate bool
}

func newNode(name string, path fieldpath.Path, parent *node, schema *structural.Structural) *node {
	n := &node{name: name, path: path, parent: parent, schema: schema}
	if schema.ValueValidation != nil {
		n.limits = *schema.ValueValidation
	}
	if n.limits.Pattern != "" {
		n.pattern, _ = regexp.Compile(n.limits.Pattern) // validation reports a bad one
		n.quantity = strings.Contains(n.limits.Pattern, "[KMGTPE]i")
	}
	switch {
	case schema.Items != nil:
		n.shape, n.elem = listShape, newNode(name, path.Each(), n, schema.Items)
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Structural != nil:
		anyKey := append(slices.Clip(path), fieldpath.Step{Any: true})
		n.shape, n.elem = mapShape, newNode(name, anyKey, n, schema.AdditionalProperties.Structural)
	case len(schema.Properties) == 0 && schema.XPreserveUnknownFields && !schema.XIntOrString:
		n.shape = freeShape
	case schema.Type == "object":
		n.shape = objectShape
		for _, name := range sortedKeys(schema.Properties) {
			property := schema.Properties[name]
			field := newNode(name, path.Key(name), n, &property)
			field.required = slices.Contains(n.limits.Required, name)
			n.fields = append(n.fields, field)
		}
	}
	return n
}

func (n *node) field(name string) *node {
	if i, found := slices.BinarySearchFunc(n.fields, name, func(f *node, name string) int { return strings.Compare(f.name, name) }); found {
		return n.fields[i]
	}
	return nil
}

// keyed returns the field that was recognised as this core field.
func (n *node) keyed(key string) *node {
	for _, f := range n.fields {
		if f.key == key {
			return f
		}
	}
	return nil
}

func (n *node) children() []*node {
	if n.elem != nil {
		return []*node{n.elem}
	}
	return n.fields
}

// each calls fn for n and all below it, parents first.
func (n *node) each(fn func(*node)) {
	fn(n)
	for _, child := range n.children() {
		child.each(fn)
	}
}

// chain returns the nodes from just below the root down to n; chain[i] is step i of its path.
func (n *node) chain() []*node {
	chain := make([]*node, len(n.path))
	for ; n.parent != nil; n = n.parent {
		chain[len(n.path)-1] = n
	}
	return chain
}

// nearest returns n or its closest ancestor that satisfies wanted.
func (n *node) nearest(wanted func(*node) bool) *node {
	for n != nil && !wanted(n) {
		n = n.parent
	}
	return n
}

func (n *node) root() *node { return n.nearest(func(a *node) bool { return a.parent == nil }) }

func (n *node) within(ancestor *node) bool {
	return n.nearest(func(a *node) bool { return a == ancestor }) != nil
}

func (n *node) rarest() rarity {
	if n.parent == nil {
		return n.rarity
	}
	return max(n.rarity, n.parent.rarest())
}

// holds reports whether n or something below it is of this core type.
func (n *node) holds(core string) bool {
	return n.core == core || slices.ContainsFunc(n.children(), func(c *node) bool { return c.holds(core) })
}

// isCore reports whether Kubernetes defines n, its type or that of its elements.
func (n *node) isCore() bool {
	return n.key != "" || n.core != "" || n.elem != nil && n.elem.core != ""
}

func (n *node) isElement() bool { return n.parent != nil && n.parent.elem == n }

// isIdentity reports whether n is the name by which a list's element is known.
func (n *node) isIdentity() bool {
	return n.name == "name" && n.parent.isElement() && n.parent.parent.shape == listShape &&
		n.refers == "" && n.parent.core != "VolumeMount" && n.parent.core != "VolumeDevice"
}

func (n *node) isLeaf() bool {
	if n.elem != nil {
		return n.elem.isLeaf()
	}
	return len(n.fields) == 0
}

func (n *node) crdDefault() any { return n.schema.Default.Object }

// descend returns the nodes that a path or pattern leads to. A free-form value stands for all in it.
func (n *node) descend(path fieldpath.Path) []*node {
	if len(path) == 0 || n.shape == freeShape {
		return []*node{n}
	}
	var found []*node
	for _, child := range n.children() {
		step := path[0]
		if step.InList == (n.shape == listShape) && (child == n.elem || step.Any || step.Key == child.name) {
			found = append(found, child.descend(path[1:])...)
		}
	}
	return found
}

// walk calls fn for v and all in it that the schema knows, parents first.
func (n *node) walk(v any, at fieldpath.Path, fn func(n *node, v any, at fieldpath.Path)) {
	fn(n, v, at)
	switch n.shape {
	case objectShape:
		for _, f := range n.fields {
			if child := dig(v, f.name); child != nil {
				f.walk(child, at.Key(f.name), fn)
			}
		}
	case mapShape:
		for _, key := range sortedKeys(asObject(v)) {
			n.elem.walk(dig(v, key), at.Key(key), fn)
		}
	case listShape:
		for i, e := range asList(v) {
			n.elem.walk(e, element(at, asList(v), i), fn)
		}
	}
}
