package generate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
)

// sample is a group of related objects.
type sample struct {
	index int
	// variant tells apart those that earlier cases have made of one sample.
	variant   string
	resources []resource
	others    []object
	learned   learned
}

// resource is a custom resource of a sample.
type resource struct {
	kind *kind
	doc  object
	// links are the values that tie it to other objects, or its parts to each other.
	links []fieldpath.Path
	// named says that something spells out its name, which must therefore stay.
	named bool
	// tolerated is what the CRD says against the sample itself. A webhook may mend it.
	tolerated []string
}

func (g *Generator) readSample(i int) (*sample, error) {
	s := &sample{index: i}
	var all []object
	for j, u := range g.config.Samples[i] {
		if u == nil || u.GetKind() == "" {
			return nil, fmt.Errorf("object %d has no kind", j+1)
		}
		decoded, err := plain(u.Object)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", u.GetKind(), u.GetName(), err)
		}
		k, err := g.kindOf(u.GroupVersionKind())
		if err != nil {
			return nil, err
		}
		doc := asObject(decoded)
		all = append(all, doc)
		if k == nil {
			s.others = append(s.others, doc)
		} else {
			s.resources = append(s.resources, resource{kind: k, doc: doc, tolerated: k.objections(doc, nil)})
		}
	}
	if len(s.resources) == 0 {
		return nil, errors.New("none of its objects is of a kind that the CRDs define")
	}
	for j := range s.resources {
		s.resources[j].findLinks(all)
	}
	if i < len(g.config.Observed) {
		s.learned = learn(g.config.Observed[i], all)
	}
	return s, nil
}

func (r *resource) findLinks(all []object) {
	own := nameOf(r.doc["metadata"])
	var names []string
	var selectors, labelSets []object
	for _, doc := range all {
		if !equal(doc, r.doc) {
			names = append(names, nameOf(doc["metadata"]))
		}
		visit(doc, nil, func(v any, at fieldpath.Path) {
			switch {
			case isSelector(v, at):
				selectors = append(selectors, asObject(v))
			case isLabels(v, at):
				labelSets = append(labelSets, asObject(v))
			case at.String() != "metadata.name" && strings.Contains(asString(v), own):
				r.named = r.named || !equal(doc, r.doc) || strings.HasPrefix(asString(v), own)
			}
		})
	}
	visit(r.doc, nil, func(v any, at fieldpath.Path) {
		switch {
		case isSelector(v, at):
			if slices.ContainsFunc(labelSets, func(labels object) bool { return selects(asObject(v), labels) }) {
				if at[len(at)-1].Key == "matchLabels" {
					at = at[:len(at)-1]
				}
				r.links = append(r.links, at)
			}
		case isLabels(v, at):
			for _, selector := range selectors {
				if selects(selector, asObject(v)) {
					for _, key := range sortedKeys(selector) {
						r.links = append(r.links, at.Key(key))
					}
				}
			}
		case asString(v) != "" && slices.Contains(names, asString(v)) && at[0].Key != "metadata":
			r.links = append(r.links, at)
			// A reference's kind and namespace belong to it.
			for _, key := range []string{"kind", "apiVersion", "apiGroup", "group", "namespace"} {
				if parent := at[:len(at)-1]; at[len(at)-1].Key == "name" {
					r.links = append(r.links, parent.Key(key))
				}
			}
		}
	})
}

func isSelector(v any, at fieldpath.Path) bool {
	if len(at) == 0 || len(asObject(v)) == 0 || dig(v, "matchLabels") != nil {
		return false
	}
	name := strings.ToLower(at[len(at)-1].Key)
	return name == "matchlabels" || strings.HasSuffix(name, "selector")
}

func isLabels(v any, at fieldpath.Path) bool {
	return len(asObject(v)) > 0 && len(at) > 0 && strings.HasSuffix(strings.ToLower(at[len(at)-1].Key), "labels")
}

func selects(selector, labels object) bool {
	for key, value := range selector {
		if !equal(labels[key], value) {
			return false
		}
	}
	return true
}
