// Package row looks at single lines of what may or may not be YAML.
package row

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Row is a line and its number in the input.
type Row struct {
	Line int
	Text string
	// Tab is the width of a tab in the indentation, or 0 for eight.
	Tab int
}

// Split cuts text into rows.
func Split(text string) []Row {
	rows := make([]Row, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		rows = append(rows, Row{Line: len(rows) + 1, Text: strings.TrimSuffix(line, "\n")})
	}
	return rows
}

// Join is the reverse of Split.
func Join(rows []Row) string {
	var text strings.Builder
	for _, r := range rows {
		text.WriteString(r.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// Blank reports whether r holds only white space.
func (r Row) Blank() bool { return strings.TrimSpace(r.Text) == "" }

// Indent is the width of the spaces and tabs that r starts with.
func (r Row) Indent() int {
	lead := r.Text[:len(r.Text)-len(strings.TrimLeft(r.Text, " \t"))]
	return len(lead) + (cmp.Or(r.Tab, 8)-1)*strings.Count(lead, "\t")
}

// Entry is a line read as YAML: any dashes, then a key, a value or both.
type Entry struct {
	// Dashes holds the column of each dash, and Column is that of what follows.
	Dashes []int
	Column int
	// Key is as written, with its quotes. It is empty if the line has none.
	Key string
	// Value is the rest of the line. It is empty if that is only a comment.
	Value string
}

// Entry takes r apart.
func (r Row) Entry() Entry {
	e := Entry{Column: r.Indent()}
	rest := strings.Trim(r.Text, " \t")
	for rest == "-" || strings.HasPrefix(rest, "- ") || strings.HasPrefix(rest, "-\t") {
		after := strings.TrimLeft(rest[1:], " \t")
		e.Dashes = append(e.Dashes, e.Column)
		e.Column, rest = e.Column+len(rest)-len(after), after
	}
	if n := keyLength(rest); n > 0 {
		e.Key, rest = strings.TrimRight(rest[:n], " "), strings.TrimLeft(rest[n+1:], " \t")
	}
	if !strings.HasPrefix(rest, "#") {
		e.Value = rest
	}
	return e
}

// keyLength returns the offset of the colon that ends a key, or 0. A key
// without quotes has no space in it, which tells it from prose.
func keyLength(text string) int {
	if text == "" {
		return 0
	}
	end := 0
	if first, _ := utf8.DecodeRuneInString(text); first == '"' || first == '\'' {
		end = QuoteEnd(text)
	} else if unicode.IsLetter(first) || unicode.IsDigit(first) || strings.ContainsRune("_./$<“‘", first) {
		if end = strings.IndexAny(text, " \t"); end < 0 {
			end = len(text)
		}
		if text[end-1] == ':' {
			end--
		}
	}
	if end <= 0 {
		return 0
	}
	if strings.HasPrefix(text[end:], " :") {
		end++
	}
	if rest := text[end:]; rest == ":" || strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, ":\t") {
		return end
	}
	return 0
}

// QuoteEnd returns the offset just past the quoted string that text starts
// with, or 0 if that does not end.
func QuoteEnd(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return 0
}

// Opens reports whether e's value is on the lines below it.
func (e Entry) Opens() bool { return e.Value == "" && (e.Key != "" || len(e.Dashes) > 0) }

var textHeader = regexp.MustCompile(`^[|>][+\-1-9]{0,2}(\s+#.*)?$`)

// OpensText reports whether e starts a block of text, with | or >.
func (e Entry) OpensText() bool {
	return (e.Key != "" || len(e.Dashes) > 0) && e.Value != "" && (e.Value[0] == '|' || e.Value[0] == '>') && textHeader.MatchString(e.Value)
}

// Owner is the column past which the lines of e's value are indented.
func (e Entry) Owner() int {
	if e.Key == "" && len(e.Dashes) > 0 {
		return e.Dashes[len(e.Dashes)-1]
	}
	return e.Column
}

// Continuation counts the rows at the start of rest that belong to e's value:
// those of a block of text, or of a quoted string that goes on. Blank rows at
// the end are not counted.
func (e Entry) Continuation(rest []Row) int {
	quoted := e.Value != "" && (e.Value[0] == '"' || e.Value[0] == '\'') && QuoteEnd(e.Value) == 0
	if !quoted && !e.OpensText() {
		return 0
	}
	count := 0
	for i, r := range rest {
		if r.Blank() {
			continue
		}
		if r.Indent() <= e.Owner() {
			break
		}
		count = i + 1
		if quoted && QuoteEnd(e.Value[:1]+r.Text) > 0 {
			break
		}
	}
	return count
}

// Structure calls visit with the index of each row that is neither blank nor
// inside a string.
func Structure(rows []Row, visit func(i int, e Entry)) {
	for i := 0; i < len(rows); i++ {
		if !rows[i].Blank() {
			e := rows[i].Entry()
			inside := e.Continuation(rows[i+1:])
			visit(i, e)
			i += inside
		}
	}
}

var elision = regexp.MustCompile(`(?i)^(?:[\[({<]? ?(?:\.{3,}|…+|\. \. \.) ?[\])}>]?|[\[(<](?:\.{3} ?)?(?:snip|snipped|omitted|truncated)(?: ?\.{3})?[\])>]),?(?:\s+#.*)?$`)

// Elided reports whether e's value is a mark for something left out.
func (e Entry) Elided() bool {
	return e.Value != "" && strings.IndexByte(".[({<\xe2", e.Value[0]) >= 0 && elision.MatchString(e.Value)
}

// IsSeparator reports whether r is the line between two documents.
func (r Row) IsSeparator() bool {
	rest, found := strings.CutPrefix(strings.TrimSpace(r.Text), "---")
	rest = strings.TrimLeft(rest, "- ")
	return found && (rest == "" || rest[0] == '#')
}
