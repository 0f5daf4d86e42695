package generate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// build returns a new value for n, or nil if it has none to offer. Extras is
// about how many optional fields an object gets.
func (s *step) build(n *node, at fieldpath.Path, extras int) any {
	if v := s.supplier(at); v != nil {
		return s.supplied(v)
	}
	switch n.shape {
	case objectShape:
		return s.buildObject(n, at, extras)
	case listShape:
		return s.buildList(n, at, extras)
	case mapShape:
		o := object{}
		for range max(1+dice.Below(s.t, "entries", 2), atLeast(n.limits.MinProperties)*2) {
			key := s.mapKey(n)
			if v := s.build(n.elem, at.Key(key), 0); v != nil {
				o[key] = v
			}
		}
		return o
	case freeShape:
		if strings.Contains(strings.ToLower(n.name), "template") {
			return object{"metadata": object{"labels": object{"tier": dice.Pick(s.t, "label", labelValues)}}}
		}
		return object{"extra": dice.Pick(s.t, "word", plainWords)}
	}
	current := valueAt(s.doc, at)
	choices := slices.DeleteFunc(n.allowed(s.choices(n, at, current)), func(v any) bool { return v == current })
	if len(choices) == 0 && s.created {
		return current
	}
	return dice.Pick(s.t, "value", choices)
}

func atLeast(limit *int64) int {
	if limit == nil {
		return 0
	}
	return int(min(*limit, 64))
}

func (s *step) buildObject(n *node, at fieldpath.Path, extras int) any {
	o, wanted := object{}, map[*node]bool{}
	union := n.fieldsNamed(exactlyOne[n.core])
	if len(union) == 0 && len(n.limits.OneOf) > 0 {
		for _, f := range n.fieldsNamed(strings.Join(dice.Pick(s.t, "alternative", n.limits.OneOf).Required, " ")) {
			wanted[f] = true
		}
	}
	wanted[dice.Weighted(s.t, "alternative", union, func(f *node) int {
		if f.rarity != ordinary {
			return 0
		}
		return 2 + 4/(1+slices.Index(union, f)) // the usual one is listed first
	})] = true
	for range max(extras, atLeast(n.limits.MinProperties)) {
		wanted[dice.Weighted(s.t, "optional field", n.fields, func(f *node) int {
			if f.required || slices.Contains(union, f) {
				return 0
			}
			return f.weight()
		})] = true
	}
	for _, f := range n.fields {
		if !f.required && !wanted[f] && (f.literals == nil || f.rarity == never || !dice.Chance(s.t, "field with literals", 70)) {
			continue
		}
		inner := max(extras-1, 0)
		if !f.required || f.core == "ResourceRequirements" || f.core == "LabelSelector" {
			inner = max(inner, 1)
		}
		v := s.build(f, at.Key(f.name), inner)
		if v == nil && f.required {
			return nil
		}
		if v != nil {
			o[f.name] = v
		}
	}
	return o
}

func (n *node) fieldsNamed(names string) (fields []*node) {
	for name := range strings.FieldsSeq(names) {
		if f := n.field(name); f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

func (n *node) isCommand() bool {
	return n.name == "command" && n.elem != nil && n.elem.schema.Type == "string"
}

func (s *step) buildList(n *node, at fieldpath.Path, extras int) any {
	if n.isCommand() {
		return clone(dice.Pick(s.t, "command", commands))
	}
	length := max(1, atLeast(n.limits.MinItems))
	if extras > 0 && dice.Chance(s.t, "second element", 30) && !n.holds("Container") {
		length++
	}
	var list []any
	for try := 0; len(list) < length && try < 3*length; try++ {
		if e := s.build(n.elem, at.Index(len(list)), extras); e != nil && !n.repeats(append(slices.Clip(list), e)) {
			list = append(list, e)
		}
	}
	if list == nil {
		return nil
	}
	return list
}

func (s *step) mapKey(n *node) string {
	name := strings.ToLower(n.name)
	keys := words("alpha beta gamma")
	switch table := amountsOf(n); {
	case table != nil:
		keys = anys(sortedKeys(table))
		if len(keys) > 2 && dice.Chance(s.t, "cpu or memory", 70) {
			keys = words("cpu memory")
		}
	case name == "nodeselector":
		keys = words("disktype example.com/pool topology.kubernetes.io/zone")
	case strings.HasSuffix(name, "annotations"):
		keys = words("example.com/note example.com/owner example.com/revision")
	case name == "matchlabels" || strings.HasSuffix(name, "selector"):
		keys = labelKeys
	case strings.HasSuffix(name, "labels"):
		if keys = s.borrow("labels"); keys == nil {
			keys = labelKeys
		}
	case n.elem.quantity:
		keys = words("cpu memory")
	case n.sharedKeys() != "":
		if borrowed := s.borrow(n.sharedKeys()); borrowed != nil {
			keys = borrowed
		}
	}
	return asString(dice.Pick(s.t, "key", keys))
}

var (
	dependencyName = regexp.MustCompile(`(?i)^(dependencies|dependsOn|after|requires|needs)$`)
	imageName      = regexp.MustCompile(`(?i)(image|imageName)$`)
	envName        = regexp.MustCompile(`(^e|E)nv(s|Vars|ironment|ironmentVariables)?$`)
	lastNumber     = regexp.MustCompile(`\d{1,9}(\D*)$`)
	versionNumber  = regexp.MustCompile(`^v?\d{1,9}(\.\d{1,9})*`)
)

// choices lists the values that a scalar may take here.
func (s *step) choices(n *node, at fieldpath.Path, current any) []any {
	if table := amountsOf(n.parent); table != nil {
		return table[at[len(at)-1].Key]
	}
	if choices, ok := s.dependentValues(n, at); ok {
		return choices
	}
	if borrowed := s.borrow(n.key); borrowed != nil {
		return borrowed
	}
	if siblings, ok := s.siblingNames(n, at); ok {
		return siblings
	}
	text := asString(current)
	if text == "" && n.parent.core == "" && imageName.MatchString(n.name) {
		// An override is most plausible as another version of the operator's own image.
		text = asString(dice.Pick(s.t, "operator's image", s.learned.names["images"]))
	}
	switch {
	case n.replicas && dice.Chance(s.t, "few replicas", 5):
		return values(0, 1)
	case n.limits.Enum != nil || n.refers != "" || text == "":
	case imageName.MatchString(n.name) && (n.key == "" || n.key == "Container.image"):
		repository, tag := splitImage(text)
		if dice.Chance(s.t, "latest tag", 10) {
			return values(repository + ":latest")
		}
		return append(values(repository+":"+nextVersion(tag, 1)), repository+":"+nextVersion(tag, 2))
	case n.key == "" && len(n.seen) < 2 && strings.HasPrefix(text, "http") && strings.Contains(text, "://"):
		return urls
	case strings.Contains(text, "\n"):
		// A comment suits YAML, shell and most configuration formats.
		if strings.HasPrefix(text, "{") {
			return values(text + "\n")
		}
		return values(strings.TrimSuffix(text, "\n") + "\n# revised\n")
	case n.key == "" && strings.HasSuffix(strings.ToLower(n.name), "version") && versionNumber.MatchString(text):
		return values(nextVersion(text, 1))
	}
	if n.key == "" && n.vague && len(n.seen) > 1 && !n.isElement() {
		return n.seen
	}
	if n.key == "" && text == "" && n.schema.Type == "string" && !n.isIdentity() && !n.isElement() && n.refers == "" && len(n.seen) > 0 && dice.Chance(s.t, "sample's value", 60) {
		return n.seen
	}
	return n.guesses
}

// nextVersion raises the last number of a version such as 1.2.3-alpine.
func nextVersion(version string, by int) string {
	numbers := versionNumber.FindString(version)
	if numbers == "" {
		return "1." + strconv.Itoa(by)
	}
	last := lastNumber.FindString(numbers)
	n, _ := strconv.Atoi(last) // at most nine digits
	return strings.TrimSuffix(numbers, last) + strconv.Itoa(n+by) + version[len(numbers):]
}

// siblingNames returns what a string may be if it names an element of another list, and whether it does.
func (s *step) siblingNames(n *node, at fieldpath.Path) (names []any, ok bool) {
	if n.key != "" || n.schema.Type != "string" || n.refers != "" || n.limits.Enum != nil {
		return nil, false
	}
	if holder := n.nearest(func(a *node) bool { return a.isElement() && a.field("name") != nil }); holder != nil && dependencyName.MatchString(n.name) {
		self := nameOf(valueAt(s.doc, at[:len(holder.path)]))
		for _, sibling := range asList(valueAt(s.doc, at[:len(holder.path)-1])) {
			// Depending only on what has no dependencies cannot close a cycle.
			if nameOf(sibling) != self && len(asList(dig(sibling, n.name))) == 0 {
				names = append(names, nameOf(sibling))
			}
		}
		return names, true
	}
	// containerName and injectContainers name elements of containers.
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(n.name), "s"), "name"), "ref") + "s"
	if len(stem) < 4 {
		return nil, false
	}
	for scope := n.parent; scope != nil && names == nil; scope = scope.parent {
		if v := valueAt(s.doc, at[:len(scope.path)]); v != nil && scope.shape == objectShape {
			scope.walk(v, nil, func(list *node, v any, _ fieldpath.Path) {
				if list.shape == listShape && !n.within(list) && len(list.name) > 3 && strings.HasSuffix(stem, strings.ToLower(list.name)) {
					names = append(names, namesIn(v)...)
				}
			})
		}
	}
	return names, names != nil
}
