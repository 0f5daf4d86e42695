package outline

import (
	"slices"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/shape"
)

// frame is an open map, list or block of text. Frames never change, so that
// rival readings can share them.
type frame struct {
	parent *frame
	step   fieldpath.Step
	depth  int
	shape  *shape.Shape
	// count is the number of entries. They all have the same role.
	count  int
	role   role
	keys   *keyList
	column int
	// partial frames began before the text did, so nothing counts as missing.
	partial bool
}

type keyList struct {
	key  string
	next *keyList
}

func (f *frame) has(key string) bool {
	for k := f.keys; k != nil; k = k.next {
		if k.key == key {
			return true
		}
	}
	return false
}

// complete reports whether f may end here.
func (f *frame) complete() bool {
	return f.partial || f.count > 0 && !slices.ContainsFunc(f.shape.Required, func(key string) bool { return !f.has(key) })
}

func (f *frame) path() fieldpath.Path {
	path := make(fieldpath.Path, f.depth)
	for ; f.parent != nil; f = f.parent {
		path[f.depth-1] = f.step
	}
	return path
}

// add returns f with one more entry, and the step to it.
func (f *frame) add(t token) (*frame, fieldpath.Step) {
	grown := *f
	grown.count, grown.role, grown.column = f.count+1, t.role, t.column
	if t.role != keyRole {
		return &grown, fieldpath.Step{Index: f.count, InList: true}
	}
	grown.keys = &keyList{t.key, f.keys}
	return &grown, fieldpath.Step{Key: t.key}
}

func (f *frame) open(step fieldpath.Step, s *shape.Shape) *frame {
	return &frame{parent: f, step: step, depth: f.depth + 1, shape: s}
}

// leniency says which rules a move may break. Each level includes those before.
type leniency int

const (
	strict leniency = iota
	allowEmpty
	allowMissing
	allowMistyped
	allowUnknown
)

// move is one way to place a token.
type move struct {
	// into took the token, at step, and top is the innermost open frame after it.
	into, top *frame
	step      fieldpath.Step
	next      int
	// named is false for a key in an open map and for a line of text, which fit anything.
	named    bool
	aligned  bool
	leniency leniency
}

func (m move) isText() bool { return m.into.role == textRole }

func (m move) path() fieldpath.Path {
	if m.isText() {
		return m.into.path()
	}
	return append(m.into.path(), m.step)
}

// moves lists the places for token i, nearest first.
func (r *reader) moves(top *frame, i int, allowed leniency) []move {
	var moves []move
	needed := strict
	for f := top; f != nil && needed <= allowed; f = f.parent {
		r.budget -= 1 + f.count/16
		if m, ok := r.place(f, i); ok && m.leniency <= allowed {
			m.leniency = max(m.leniency, needed)
			moves = append(moves, m)
		}
		if !f.complete() {
			needed = max(needed, allowMissing)
			if f == top && f.count == 0 && len(f.shape.Required) == 0 && !f.step.InList {
				needed = allowEmpty
			}
		}
	}
	return moves
}

func (r *reader) place(f *frame, i int) (move, bool) {
	t := r.tokens[i]
	if f.role == textRole {
		grown := *f
		grown.count++
		return move{into: &grown, top: &grown, next: t.endOfRow}, true
	}
	m := move{next: i + 1, named: true, aligned: r.indented && f.count > 0 && f.column == t.column}
	var s *shape.Shape
	switch {
	case f.count > 0 && f.role != t.role, f.depth >= document.MaxDepth:
		return m, false
	case t.role == dashRole && f.shape.Is(shape.List):
		s, m.named = f.shape.Rest, f.shape != shape.Any
	case t.role == keyRole && f.shape.Is(shape.Object) && !f.has(t.key):
		s, m.named = f.shape.Field(t.key)
	default:
		return m, false
	}
	switch {
	case s == nil:
		s, m.leniency = shape.Any, allowUnknown
	case t.opens && !s.Is(shape.Object|shape.List), !t.opens && !s.Takes(t.value):
		m.leniency = allowMistyped
	}
	m.into, m.step = f.add(t)
	m.top = m.into
	if t.opens && s.Is(shape.Object|shape.List) {
		m.top = m.into.open(m.step, s)
	} else if t.textHeader != "" {
		m.top = m.into.open(m.step, shape.Any)
		m.top.role, m.named = textRole, true
	}
	return m, true
}
