package importer

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios/internal/outline"
	"github.com/settle/settle/scenarios/internal/row"
)

// piece is a fragment that is looking for its place in an object.
type piece struct {
	rows []row.Row
	// Value is nil if the rows have to be rebuilt, and err then says why, unless they are flat.
	document.Document
	err error
	// keys are those at the top, the first one first. inList says that they are in an element of a list.
	keys   []string
	inList bool
	// helm says that it has a key that is usual in Helm values.
	helm bool
}

func pieceOf(rows []row.Row, doc document.Document, flat bool, err error) *piece {
	first := rows[0].Entry()
	p := &piece{rows: rows, inList: first.Dashes != nil}
	if !flat {
		p.Document, p.err = doc, err
	}
	row.Structure(rows, func(i int, e row.Entry) {
		if p.helm = p.helm || helmKey.MatchString(e.Key); i == 0 || !flat && e.Column == first.Column {
			p.keys = append(p.keys, e.Key)
		}
	})
	if fields, _ := p.Value.(map[string]any); len(fields) > 0 && fields[first.Key] == nil {
		p.keys = slices.Sorted(maps.Keys(fields))
	}
	p.keys = append(p.keys, "")
	return p
}

// isTop reports whether the piece starts at the top of an object.
func (p *piece) isTop() bool { return p.keys[0] == "spec" || p.keys[0] == "metadata" }

// placement is a piece in one place.
type placement struct {
	base base
	path fieldpath.Path
	// top is the piece inside as much of an object as leads to it.
	top    map[string]any
	notes  document.Notes
	nodeAt func(fieldpath.Path) *yaml.Node
	// absent counts the steps of path that base does not have, and agrees says
	// how much of the piece's start it has there.
	misfits, absent, agrees int
}

func (p placement) compare(other placement) int {
	return cmp.Or(p.misfits-other.misfits, p.absent-other.absent, other.agrees-p.agrees, p.rarity()-other.rarity(), len(p.path)-len(other.path))
}

// rarity breaks a tie: of all lists of names and values, people paste env the most.
func (p placement) rarity() int {
	if len(p.path) > 0 && p.path[len(p.path)-1].Key == "env" {
		return 0
	}
	return 1
}

func (p placement) where(prefix string) string {
	if len(p.path) == 0 {
		return ""
	}
	return prefix + p.path.String()
}

// placements lists the places in b at which p fits, among the most likely few.
func (p *piece) placements(b base, root *shape.Shape) []placement {
	const likely = 12
	var places []placement
	var walk func(s *shape.Shape, value any, path fieldpath.Path, absent int)
	walk = func(s *shape.Shape, value any, path fieldpath.Path, absent int) {
		if value == nil && len(path) > 0 {
			absent++
		}
		holder := s
		if p.inList && s.Is(shape.List) {
			holder = s.Rest
		}
		if p.inList == (holder != s) && slices.ContainsFunc(p.keys, func(key string) bool { return holder.Fields[key] != nil }) {
			places = append(places, placement{base: b, path: slices.Clone(path), absent: absent, agrees: p.agreement(value)})
		}
		fields, _ := value.(map[string]any)
		for key, field := range s.Fields {
			if field.Is(shape.Object|shape.List) && (len(path) > 0 || key != "status") {
				walk(field, fields[key], append(path, fieldpath.Step{Key: key}), absent)
			}
		}
		if s != shape.Any && s.Is(shape.List) {
			list, _ := value.([]any)
			for i := range min(max(len(list), 1), likely) {
				element, _ := fieldpath.Path{}.Index(i).Get(value)
				walk(s.Rest, element, append(path, fieldpath.Step{Index: i, InList: true}), absent)
			}
		}
	}
	if p.keys[0] != "status" {
		walk(root, b.fields, nil, 0)
	}
	slices.SortFunc(places, func(a, b placement) int {
		if order := a.compare(b); order != 0 {
			return order
		}
		return cmp.Compare(a.path.String(), b.path.String())
	})
	var fitting []placement
	var text outline.Text
	if p.Value == nil && len(places) > 0 {
		text = outline.New(p.rows)
	}
	for _, place := range places[:min(len(places), likely)] {
		if p.put(&place, root, text) {
			fitting = append(fitting, place)
		}
	}
	return fitting
}

// agreement counts how many of the piece's first lines the value has too.
func (p *piece) agreement(value any) int {
	candidates := []any{value}
	if p.inList {
		candidates, _ = value.([]any)
	}
	best := 0
	for _, candidate := range candidates[:min(len(candidates), 100)] {
		fields, _ := candidate.(map[string]any)
		score := 0
		for _, r := range p.rows[:min(len(p.rows), 5)] {
			e := r.Entry()
			if field, found := fields[e.Key]; found {
				if score++; field == e.Value {
					score++
				}
			}
		}
		best = max(best, score)
	}
	return best
}

// put fills in place, and reports whether the piece fits there.
func (p *piece) put(place *placement, root *shape.Shape, text outline.Text) bool {
	start := firstElements(place.path)
	place.nodeAt = origin{}.in(p.Document, len(start)).nodeAt
	if p.Value == nil {
		reading, err := text.Read(root, start)
		if err != nil || reading.Repeats && p.err != nil {
			return false
		}
		place.top, place.notes, place.nodeAt = reading.Object, reading.Notes, reading.NodeAt
	} else if len(start) == 0 {
		place.top, _ = p.Value.(map[string]any)
	} else if place.top = (map[string]any{}); start.Set(place.top, document.Copy(p.Value)) != nil {
		return false
	}
	// Among enough known fields a stray one may stand. The way to the place is no evidence, and nor is metadata.
	way := len(slices.DeleteFunc(slices.Clone(start), func(s fieldpath.Step) bool { return s.InList }))
	fit := root.Fit(map[string]any{"spec": place.top["spec"]})
	place.misfits = root.Fit(place.top).Misfits()
	switch {
	case place.misfits == 0, len(start) == 0 && p.err == nil && fit.Named > 3*max(fit.Misfits(), 1):
	case fit.Misfits() < place.misfits, !fit.Close(way), p.helm && !p.isTop(), len(start) > 0 && slices.Contains(p.keys, "metadata"):
		return false
	}
	// From the inside out, since an element hides what is below it.
	for i, step := range slices.Backward(place.path) {
		if list, _ := start[:i].Get(place.top); step.InList {
			if elements, _ := list.([]any); len(elements) > 0 {
				elements[0] = element{step.Index, elements[0]}
			}
		}
	}
	return place.top != nil
}
