package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/scenarios/internal/row"
)

// measure returns how many rows at the start belong together, at least one,
// and whether they are worth reading as a document.
func measure(rows []row.Row, fenced bool, notes *document.Notes) (n int, worthwhile bool) {
	first := rows[0].Entry()
	switch {
	case first.Key == "" && first.Dashes == nil && (strings.HasPrefix(first.Value, "{") || first.Value == "[" || strings.HasPrefix(first.Value, "[{")):
		n = bracketed(rows)
		return n, manifestKey.MatchString(row.Join(rows[:n]))
	case first.Key == "" || capitalized(first.Key):
		return 1, false
	}
	b := extent{base: rows[0].Indent(), seen: map[string]bool{}, inList: first.Dashes != nil, fenced: fenced}
	for i := 0; i < len(rows); i++ {
		r, e := rows[i], rows[i].Entry()
		if r.Blank() || isComment(r) && !b.inText {
			b.gap = b.gap || r.Blank()
			continue
		}
		if i > 0 && !b.takes(r, e, rows[i+1:]) {
			if b.mightGoOn(r, e, rows[i+1:]) {
				notes.Addf(r.Line, "ambiguous without indentation: took this line for prose; it could also be part of the manifest above")
			}
			wrapped := b.wraps(r, e)
			if !b.interrupts(r, e, rows[i+1:]) && (!wrapped || !b.fenced || r.Text[0] != '-') {
				break
			}
			if rows[i].Text = ""; wrapped {
				notes.Addf(r.Line, "took this line for the end of the one above, which was wrapped")
				rows[n-1].Text = rejoin(rows[n-1], e.Value)
			} else {
				notes.Addf(r.Line, "left out this line, which is not YAML, from the middle of a manifest")
			}
			continue
		}
		inside := e.Continuation(rows[i+1:])
		b.record(r, e, inside)
		i += inside
		n = i + 1
	}
	return n, b.seen["kind"] || b.nested && n > 1 || fenced && !isSentence(first.Value) && !first.Opens()
}

var manifestKey = regexp.MustCompile(`(?:["“”]|\b)(?:spec|metadata)["“”]?\s*:\s*\{`)

// bracketed returns how many rows the JSON at the start takes.
func bracketed(rows []row.Row) int {
	open := 0
	for i, r := range rows {
		text := strings.TrimSpace(r.Text)
		// JSON that is cut short must not swallow what follows it.
		if i > 0 && text != "" && r.Indent() <= rows[0].Indent() && strings.IndexAny(text, `"“”{}[].…/0123456789`) != 0 {
			return i
		}
		for j := 0; j < len(text); j++ {
			switch text[j] {
			case '"':
				if end := row.QuoteEnd(text[j:]); end > 0 {
					j += end - 1
				} else {
					j = len(text)
				}
			case '{', '[':
				open++
			case '}', ']':
				open--
			}
		}
		if open <= 0 {
			return i + 1
		}
	}
	return len(rows)
}

func isComment(r row.Row) bool { return strings.HasPrefix(strings.TrimLeft(r.Text, " \t"), "#") }

// capitalized tells "Note:" from "name:" and "LOG_LEVEL:".
func capitalized(key string) bool {
	return len(key) > 1 && 'A' <= key[0] && key[0] <= 'Z' && strings.ToUpper(key) != key
}

func isSentence(value string) bool {
	return strings.Count(value, " ") >= 2 && !strings.ContainsAny(value[:1], `"'[{-/$`) && !strings.Contains(value, " #")
}

// extent follows a block of YAML to see where it ends.
type extent struct {
	base   int
	fenced bool
	// seen holds the keys at the base column.
	seen     map[string]bool
	previous row.Entry
	rows     int
	// Until a row is indented, the block may have lost its indentation.
	indented, nested bool
	// gap is a blank line since the last row. inList is a list at the base column.
	gap, inList bool
	// inText is inside a string that has lost its indentation, and hadText after one.
	inText, hadText bool
}

// foldedPast is the length of a value that a dump may have folded onto the next line.
const foldedPast = 30

var sections = []string{"apiVersion", "kind", "metadata", "spec", "status", "data", "stringData", "type", "items", "rules", "subjects", "roleRef"}

func (b *extent) record(r row.Row, e row.Entry, inside int) {
	if e.Key == "" && e.Elided() {
		b.gap = false
		return
	}
	if r.Indent() > b.base {
		b.indented = true
	} else if b.base = r.Indent(); e.Key != "" && e.Dashes == nil {
		b.seen[e.Key], b.inList = true, e.Opens()
	}
	if e.Key != "" || e.Dashes != nil && !b.inText {
		unclosed := e.Value != "" && strings.ContainsAny(e.Value[:1], `"'`) && row.QuoteEnd(e.Value) == 0
		b.inText = inside == 0 && !b.indented && (e.OpensText() || unclosed || e.Value == "[")
		b.hadText = b.hadText || b.inText
	}
	b.nested = b.nested || b.previous.Opens() || b.indented
	if b.gap = false; e.Key != "" || e.Dashes != nil {
		b.previous = e
	}
	b.rows++
}

func (b *extent) takes(r row.Row, e row.Entry, rest []row.Row) bool {
	isYAML := e.Key != "" || e.Dashes != nil
	switch {
	case e.Key == "" && e.Elided():
		return true
	case r.IsSeparator() && !b.inText && r.Indent() <= b.base, b.startsDocument(r, e, rest):
		return false
	case r.Indent() > b.base:
		return !b.gap || isYAML && !capitalized(e.Key) && (e.Key != "" || !isSentence(e.Value))
	case b.inText && !b.gap, b.hadText && !b.gap && keyFollows(rest):
		return true
	case !isYAML && !b.indented && !b.gap && len(b.previous.Value) > foldedPast && !strings.HasSuffix(e.Value, ":") && keyFollows(rest):
		return true
	case !isYAML:
		return strings.Trim(e.Value, "]}, ") == ""
	case capitalized(e.Key):
		return !b.indented && !b.gap && e.Dashes == nil && (b.fenced || b.previous.Opens() || keyFollows(rest))
	case e.Dashes != nil && b.indented && !b.inList && r.Indent() == b.base:
		return false
	case e.Key == "":
		// A bullet of the report's own looks just like a list item.
		item := b.previous.Dashes != nil && b.previous.Key == "" || e.Value == "" || e.Value[0] == '{' || b.hadText || b.indented
		return !b.gap && (b.previous.Opens() || item && (b.fenced || !isSentence(e.Value) || !capitalized(e.Value) || keyFollows(rest)))
	case e.Dashes != nil:
		return true
	case b.indented:
		return !b.seen[e.Key] && (!b.gap || slices.Contains(sections, e.Key) || !b.seen["metadata"] && e.Opens())
	}
	return !b.gap || !isSentence(e.Value) && (b.seen["kind"] || !b.seen[e.Key])
}

// mightGoOn reports whether r, which the block does not take, might be part of it all the same.
func (b *extent) mightGoOn(r row.Row, e row.Entry, rest []row.Row) bool {
	afterItem := e.Dashes != nil && b.previous.Dashes != nil && b.previous.Key == ""
	return !b.indented && b.seen["kind"] && (e.Key != "" || afterItem) && !b.startsDocument(r, e, rest)
}

// interrupts reports whether r is a remark, or a wrapped line, that the block goes on after.
func (b *extent) interrupts(r row.Row, e row.Entry, rest []row.Row) bool {
	if !b.indented || b.gap || e.Key != "" || r.IsSeparator() || strings.HasSuffix(e.Value, ":") {
		return false
	}
	const longestWrap = 3
	for _, r := range rest[:min(len(rest), longestWrap)] {
		switch next := r.Entry(); {
		case next.Key == "apiVersion", r.Blank(), r.IsSeparator():
			return false
		case r.Indent() > b.base && next.Key != "":
			return true
		case e.Dashes != nil || isShell(e.Value):
			return false
		case next.Dashes != nil:
			return r.Indent() > b.base || b.inList && (b.fenced || next.Key != "") && !capitalized(next.Key)
		case next.Key != "":
			return b.fenced && !b.seen[next.Key] && !capitalized(next.Key) && !isSentence(next.Value)
		}
	}
	return false
}

// wraps reports whether r, which is not YAML, may be the rest of the string on the line before.
func (b *extent) wraps(r row.Row, e row.Entry) bool {
	before, err := document.Value(b.previous.Value)
	_, isString := before.(string)
	return (isString || err != nil) && b.indented && !b.gap && e.Key == "" && e.Dashes == nil && e.Value != "" &&
		!r.IsSeparator() && !startsProse(r.Text) && !isShell(r.Text) && !strings.ContainsAny(e.Value[:1], "(<[*^")
}

// rejoin puts a wrapped line together. A value with no space in it, such as a URL, was wrapped in the middle of a word.
func rejoin(first row.Row, rest string) string {
	if rest[0] == '-' || strings.Contains(first.Entry().Value, " ") || strings.Contains(rest, " ") {
		rest = " " + rest
	}
	return strings.TrimRight(first.Text, " ") + rest
}

// isShell matches the prompts, comments and ends of heredocs that stand between manifests.
var isShell = regexp.MustCompile(`^\s*(?:[$#%❯]|\S*[$#] |(?:kubectl|oc|k) |[A-Z_]+\s*$)`).MatchString

// keyFollows reports whether YAML goes on within this paragraph and this document.
func keyFollows(rest []row.Row) bool {
	for _, r := range rest[:min(len(rest), 50)] {
		key := r.Entry().Key
		if r.Blank() || key == "apiVersion" {
			break
		}
		if key != "" && !capitalized(key) {
			return true
		}
	}
	return false
}

var kindName = regexp.MustCompile(`^["']?[A-Z]\w+["']?\s*(?:#.*)?$`)

func (b *extent) startsDocument(r row.Row, e row.Entry, rest []row.Row) bool {
	switch {
	case e.Key != "apiVersion" && e.Key != "kind", !b.indented && e.Key == "kind" && !kindName.MatchString(e.Value):
		return false
	case b.rows == 1 && b.previous.Opens() && e.Dashes == nil && !slices.Contains(sections, b.previous.Key):
		return e.Key == "apiVersion" && (r.Indent() == b.base || isHeader(e, rest))
	case r.Indent() > b.base:
		return b.gap && e.Dashes == nil && b.seen["kind"] && isHeader(e, rest)
	case b.indented && e.Dashes != nil:
		return false
	case e.Key == "apiVersion" && e.Dashes == nil && !slices.ContainsFunc(sections, func(key string) bool { return b.seen[key] }):
		return b.indented || isHeader(e, rest)
	case b.indented:
		return b.seen[e.Key] || r.Indent() < b.base
	case e.Value == "List":
		return b.seen["kind"]
	case e.Dashes != nil:
		return (b.seen["items"] || !b.previous.Opens()) && isHeader(e, rest) && rest[0].Indent() <= r.Indent()
	}
	return b.rows > 1 && b.seen["kind"] && !b.previous.Opens() && isHeader(e, rest)
}

// isHeader tells the start of an object from a reference to one, where there is no indentation to go by.
func isHeader(e row.Entry, rest []row.Row) bool {
	for _, r := range rest[:min(len(rest), 2)] {
		next := r.Entry()
		if next.Key != "apiVersion" && next.Key != "kind" || next.Key == e.Key {
			return next.Opens() && slices.Contains(sections, next.Key) && (e.Key == "apiVersion" || r != rest[0] || next.Key == "metadata")
		}
	}
	return false
}
