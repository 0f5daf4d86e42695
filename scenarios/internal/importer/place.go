package importer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/scenarios/internal/document"
	"github.com/settle/settle/scenarios/internal/outline"
	"github.com/settle/settle/scenarios/internal/row"
	"github.com/settle/settle/scenarios/internal/shape"
)

// piece is a fragment that is looking for its place in an object.
type piece struct {
	rows []row.Row
	// value is nil if the rows have to be rebuilt, and err then says why, unless they are flat.
	value any
	err   error
	// key is the first key, and inList says that it is in an element of a list.
	key    string
	inList bool
}

func pieceOf(rows []row.Row, value any, flat bool, err error) *piece {
	p := &piece{rows: rows}
	if !flat {
		p.value, p.err = value, err
	}
	first := rows[0].Entry()
	p.key, p.inList = first.Key, first.Dashes != nil
	if fields, _ := p.value.(map[string]any); len(fields) > 0 {
		if _, found := fields[p.key]; !found {
			p.key = slices.Min(slices.Collect(maps.Keys(fields)))
		}
	}
	return p
}

// placement is a piece in one place.
type placement struct {
	base base
	path fieldpath.Path
	// top is the piece inside as much of an object as leads to it.
	top   map[string]any
	notes document.Notes
	// absent counts the steps of path that base does not have, and agrees says
	// how much of the piece's start it has there.
	misfits, absent, agrees int
}

func (p placement) compare(other placement) int {
	return cmp.Or(p.misfits-other.misfits, p.absent-other.absent, other.agrees-p.agrees, len(p.path)-len(other.path))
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
		if holder.Fields[p.key] != nil && p.inList == (holder != s) {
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
	if p.key != "status" {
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
	if p.value == nil && len(places) > 0 {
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
	start := slices.Clone(place.path)
	for i := range start {
		start[i].Index = 0
	}
	if p.value == nil {
		reading, err := text.Read(root, start)
		if err != nil {
			return false
		}
		place.top, place.notes = reading.Object, reading.Notes
	} else if len(start) == 0 {
		place.top, _ = p.value.(map[string]any)
	} else if place.top = (map[string]any{}); start.Set(place.top, document.Copy(p.value)) != nil {
		return false
	}
	// A whole spec may have a stray field. Less than that could be anything, so it must fit exactly.
	fit := root.Fit(map[string]any{"spec": place.top["spec"]})
	place.misfits = root.Fit(place.top).Misfits()
	if place.misfits > 0 && (len(start) > 0 || p.err != nil || fit.Named <= 3*max(fit.Misfits(), 1)) {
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
