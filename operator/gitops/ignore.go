package gitops

import (
	"strconv"
	"strings"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

func ignoredPointers(rules []v1alpha1.IgnoreDifference, ref v1alpha1.ResourceRef) []string {
	var pointers []string
	for _, rule := range rules {
		if (rule.Group == "*" || rule.Group == ref.Group) && (rule.Kind == "*" || rule.Kind == ref.Kind) &&
			(rule.Name == "" || rule.Name == ref.Name) && (rule.Namespace == "" || rule.Namespace == ref.Namespace) {
			pointers = append(pointers, rule.JSONPointers...)
		}
	}
	return pointers
}

// slot is the place that a JSON pointer names. The zero slot is a place that cannot be reached.
type slot struct {
	fields map[string]any
	name   string
	item   *any
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")

func slotAt(document map[string]any, pointer string) slot {
	tokens, valid := strings.CutPrefix(pointer, "/")
	if !valid {
		return slot{}
	}
	var at slot
	var value any = document
	for token := range strings.SplitSeq(tokens, "/") {
		switch parent := value.(type) {
		case map[string]any:
			at = slot{fields: parent, name: unescapeToken.Replace(token)}
		case []any:
			index, err := strconv.Atoi(token)
			if err != nil || index < 0 || index >= len(parent) {
				return slot{}
			}
			at = slot{item: &parent[index]}
		default:
			return slot{}
		}
		value = at.get()
	}
	return at
}

func (s slot) get() any {
	if s.item != nil {
		return *s.item
	}
	return s.fields[s.name]
}

// set removes a field when value is nil. A list keeps its length, so that other pointers stay true.
func (s slot) set(value any) {
	switch {
	case s.item != nil:
		*s.item = value
	case value == nil:
		delete(s.fields, s.name)
	case s.fields != nil:
		s.fields[s.name] = value
	}
}
