package outline

import (
	"fmt"
	"strings"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/scenarios/internal/row"
)

type role int

const (
	keyRole role = iota
	dashRole
	// textRole is a line that can only be part of a string.
	textRole
)

// token is a dash or a key, with the value that follows it on its line.
type token struct {
	role   role
	key    string
	value  any
	column int
	// opens says that the value is made of the next tokens, and textHeader that it
	// is a block of text that has lost its indentation.
	opens      bool
	textHeader string
	// idle rows are blank or comments, which count only inside a block of text.
	idle bool

	row row.Row
	// rows are row and those that carry on its value.
	rows []row.Row
	// endOfRow is the index of the first token of the next row.
	endOfRow int
}

func (t token) String() string {
	if t.role == keyRole {
		return fmt.Sprintf("%.60q", t.key)
	}
	return "this list item"
}

func tokenize(rows []row.Row) []token {
	var tokens []token
	inText := false
	for i := 0; i < len(rows); i++ {
		e := rows[i].Entry()
		idle := e.Key == "" && e.Dashes == nil && e.Value == ""
		if idle && !inText {
			continue
		}
		first := len(tokens)
		for _, column := range e.Dashes {
			tokens = append(tokens, token{role: dashRole, column: column, opens: true})
		}
		if e.Key != "" {
			key := e.Key
			if quoted, err := document.Value(key); err == nil && strings.ContainsAny(key[:1], `"'`) {
				key = fmt.Sprint(quoted)
			}
			tokens = append(tokens, token{key: key, column: e.Column, opens: true})
		}
		inside := 0
		if len(tokens) > first && e.Value != "" {
			last := &tokens[len(tokens)-1]
			inside = valueRows(e, rows[i+1:], !inText)
			last.opens = false
			if e.OpensText() && inside == 0 {
				last.textHeader, last.value, inText = e.Value, "", true
			} else if value, err := readValue(e, rows[i+1:i+1+inside]); err == nil {
				last.value = value
			} else {
				tokens, inside = tokens[:first], 0
			}
		}
		if len(tokens) == first {
			tokens = append(tokens, token{role: textRole, idle: idle})
		}
		for j := first; j < len(tokens); j++ {
			tokens[j].row, tokens[j].rows, tokens[j].endOfRow = rows[i], rows[i:i+1+inside], len(tokens)
		}
		i += inside
	}
	return tokens
}

// valueRows counts the rows that carry on e's value. A long string is folded
// over several, and so may be a list in brackets.
func valueRows(e row.Entry, rest []row.Row, foldedFlat bool) int {
	if n := e.Continuation(rest); n > 0 || e.OpensText() {
		return n
	}
	const longest = 50
	if closer := closers[e.Value[0]]; closer != "" && !isValue(e) {
		for n, r := range rest[:min(len(rest), longest)] {
			if strings.HasSuffix(strings.TrimSpace(r.Text), closer) {
				return n + 1
			}
		}
	}
	n := 0
	for ; n < len(rest) && (foldedFlat || rest[n].Indent() > e.Owner()); n++ {
		if next := rest[n].Entry(); next.Key != "" || next.Dashes != nil || next.Value == "" {
			break
		}
	}
	return n
}

var closers = map[byte]string{'"': `"`, '\'': "'", '[': "]", '{': "}"}

func isValue(e row.Entry) bool {
	_, err := readValue(e, nil)
	return err == nil
}

func readValue(e row.Entry, rest []row.Row) (any, error) {
	var text strings.Builder
	text.WriteString("v: " + e.Value + "\n")
	for _, r := range rest {
		if e.OpensText() {
			text.WriteString(r.Text[min(e.Owner(), len(r.Text)-len(strings.TrimLeft(r.Text, " "))):] + "\n")
		} else {
			text.WriteString(" " + strings.TrimSpace(r.Text) + "\n")
		}
	}
	value, err := document.Value(text.String())
	fields, _ := value.(map[string]any)
	return fields["v"], err
}
