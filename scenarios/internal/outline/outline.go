// Package outline rebuilds YAML that has lost its indentation, from a schema.
//
// Each line goes to an open map or list that has a place for it. Where several
// have, the reader looks ahead to see which of those readings can go on. If more
// than one can, it takes the nearest and notes the others. So a text that is
// valid for the schema is either read as it was written or has a note at the
// first line that was not.
package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios/internal/row"
)

// The search is bounded, which keeps the cost in line with the length of the
// text. A reading that it cannot rule out within the bounds is noted.
const (
	lookahead      = 100
	effortPerTry   = 20_000
	effortPerToken = 2_000
)

// Text is a text that is ready to be read against any number of schemas.
type Text struct {
	tokens []token
	// indented says that some indentation is left, which then breaks ties.
	indented bool
}

// New prepares rows.
func New(rows []row.Row) Text {
	text := Text{tokens: tokenize(rows)}
	text.indented = slices.ContainsFunc(text.tokens, func(t token) bool {
		return t.role != textRole && t.row.Indent() != text.tokens[0].row.Indent()
	})
	return text
}

// Reading is an object that a text may stand for.
type Reading struct {
	Object map[string]any
	Notes  document.Notes
	// Repeats says that a key appears twice in a map, and was moved out to where the schema has no place for it.
	Repeats bool
	rows    map[string]row.Row
}

// NodeAt returns the line and the text of a field like the one at path, or of the nearest around it.
func (r Reading) NodeAt(path fieldpath.Path) *yaml.Node {
	found, known := r.rows[path.String()]
	if !known {
		found, known = r.rows[path.General().String()]
	}
	if !known && len(path) > 0 {
		return r.NodeAt(path[:len(path)-1])
	}
	return &yaml.Node{Line: found.Line, Value: found.Entry().Value}
}

type reader struct {
	Text
	Reading
	budget int
	// lines are those of the block of text that is open.
	lines []row.Row
}

// Read places the text in an object of the given shape, starting inside the map
// or list at start. Every list on the way there gets one element.
func (t Text) Read(root *shape.Shape, start fieldpath.Path) (Reading, error) {
	r := &reader{Text: t, Reading: Reading{Object: map[string]any{}, rows: map[string]row.Row{}}, budget: 10 * effortPerTry}
	top := &frame{shape: root, partial: true}
	for i, step := range start {
		entry := token{key: step.Key, column: -1}
		if step.InList {
			entry.role = dashRole
		}
		top, step = top.add(entry)
		top = top.open(step, root.At(start[:i+1]))
		top.partial = true
	}
	var header token
	for i := 0; i < len(t.tokens); {
		token := t.tokens[i]
		if token.idle && top.role != textRole {
			i++
			continue
		}
		r.budget += effortPerToken
		m, found := r.choose(top, i)
		if !found {
			return Reading{}, document.Errorf(token.row.Line, "the indentation is lost, and the schema has no place for this line: indent the manifest by hand")
		}
		for f := top; m.leniency == allowUnknown && !m.aligned && f.depth > m.into.depth; f = f.parent {
			r.Repeats = r.Repeats || f.has(token.key)
		}
		if m.isText() {
			r.lines = append(r.lines, token.rows...)
		} else if err := cmp.Or(r.endText(top, header), r.set(m.path(), token.value, token)); err != nil {
			return Reading{}, err
		} else {
			header = token
		}
		top, i = m.top, m.next
	}
	err := r.endText(top, header)
	return r.Reading, err
}

func (r *reader) set(path fieldpath.Path, value any, t token) error {
	r.rows[path.String()], r.rows[path.General().String()] = t.row, t.row
	if path.Set(r.Object, document.Copy(value)) != nil {
		return document.Errorf(t.row.Line, "the indentation is lost, and an empty list item comes before this line: indent the manifest by hand")
	}
	return nil
}

func (r *reader) endText(top *frame, header token) error {
	if top.role != textRole || len(r.lines) == 0 {
		return nil
	}
	rows := make([]row.Row, len(r.lines))
	for i, line := range r.lines {
		rows[i].Text = "  " + strings.TrimSpace(line.Text)
	}
	value, err := readValue(row.Entry{Key: "v", Value: header.textHeader}, rows)
	if err != nil {
		return document.Errorf(header.row.Line, "%w", err)
	}
	r.Notes.Addf(header.row.Line, "took the next %d lines as the text of %s; any indentation inside it is lost", len(r.lines), top.path())
	r.lines = nil
	return r.set(top.path(), value, header)
}

// trial is a move and how far the text can be read after it.
type trial struct {
	move
	reach int
	// unsure says that the search gave up, so reach is only an upper bound.
	unsure bool
}

func (r *reader) choose(top *frame, i int) (move, bool) {
	var moves []move
	for allowed := allowEmpty; len(moves) == 0; allowed++ {
		if allowed > allowUnknown {
			return move{}, false
		}
		moves = r.moves(top, i, allowed)
	}
	if len(moves) == 1 {
		return moves[0], true
	}
	trials := make([]trial, len(moves))
	horizon := min(i+lookahead, len(r.tokens)+1)
	for j, m := range moves {
		floor := max(r.budget-effortPerTry, 0)
		trials[j] = trial{move: m, reach: r.explore(m.top, m.next, horizon, floor)}
		trials[j].unsure = r.budget <= floor
	}
	best := slices.MinFunc(trials, func(a, b trial) int {
		return cmp.Or(prefer(a.aligned, b.aligned), b.reach-a.reach, prefer(!a.unsure, !b.unsure),
			int(a.leniency-b.leniency), prefer(a.named, b.named))
	})
	r.noteRivals(i, best, trials)
	return best.move, true
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// explore returns the first token that no strict reading gets past, up to horizon.
func (r *reader) explore(top *frame, i, horizon, floor int) int {
	for i < min(horizon, len(r.tokens)) && r.tokens[i].idle && top.role != textRole {
		i++
	}
	if i >= horizon || r.budget <= floor {
		return horizon
	}
	if i == len(r.tokens) {
		for f := top; f != nil; f = f.parent {
			if !f.complete() {
				return i
			}
		}
		return horizon
	}
	reach := i
	for _, m := range r.moves(top, i, strict) {
		if reach = max(reach, r.explore(m.top, m.next, horizon, floor)); reach == horizon {
			break
		}
	}
	return reach
}

func (r *reader) noteRivals(i int, best trial, trials []trial) {
	t := r.tokens[i]
	var rivals []string
	for _, other := range trials {
		switch {
		case other.move == best.move || other.leniency > best.leniency || other.isText():
			// The note on a block of text says where it was ended.
		case r.indented && best.leniency == allowUnknown:
			// It is dropped wherever it stands.
		case other.reach >= best.reach:
			rivals = append(rivals, other.path().String())
		case t.role == keyRole && t.opens && other.named && other.reach > other.next && other.reach < len(r.tokens):
			// The server drops unknown fields, so the author may well have had it there.
			stop := r.tokens[other.reach]
			rivals = append(rivals, fmt.Sprintf("%s (though %s on line %d would not fit)", other.path(), stop, stop.row.Line))
		}
	}
	if len(rivals) > 0 {
		what := t.String()
		if best.isText() {
			what = "this line"
		}
		r.Notes.Addf(t.row.Line, "ambiguous without indentation: read %s as %s; it could also be %s", what, best.path(), strings.Join(rivals, " or "))
	}
}
