package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/scenarios/internal/row"
)

var (
	straightDouble = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`)
	straightSingle = strings.NewReplacer("‘", "'", "’", "'")
	// YAML would take these marks for an alias, a list or a syntax error.
	unquotedMark = regexp.MustCompile(`(?i)^(?:\*{2,}\S*|\[(?:redacted|hidden|removed|masked|censored)\])$`)
)

// Repair mends smart quotes, padding, redaction marks and elisions. It reports
// whether the author left something out.
func Repair(rows []row.Row, notes *document.Notes) (repaired []row.Row, elided bool) {
	rows = slices.Clone(rows)
	if line := paddedText(rows); line > 0 {
		notes.Addf(line, "removed the padding at the ends of lines, also in this block of text")
		for i := range rows {
			rows[i].Text = strings.TrimRight(rows[i].Text, " \t")
		}
	}
	firstSmart := 0
	row.Structure(rows, func(i int, e row.Entry) {
		r := &rows[i]
		r.Text = strings.TrimRight(r.Text, " \t")
		switch straight := straighten(r.Text, e); {
		case e.Elided():
			notes.Addf(r.Line, "something is left out here")
			if elided = true; e.Key == "" {
				r.Text = ""
				return
			}
			r.Text = strings.TrimSuffix(r.Text, e.Value)
			if strings.HasSuffix(e.Value, ",") {
				r.Text += "null,"
			}
		case straight != r.Text:
			if r.Text = straight; firstSmart == 0 {
				firstSmart = r.Line
			}
		case e.Value != "" && strings.ContainsAny(e.Value[:1], "*[") && unquotedMark.MatchString(e.Value):
			r.Text = strings.TrimSuffix(r.Text, e.Value) + `"` + e.Value + `"`
		case strings.HasPrefix(e.Value, "//") && e.Key == "" && e.Dashes == nil && strings.HasPrefix(rows[0].Text, "{"):
			r.Text = "" // a comment in JSON
		case isComment(*r):
			if (row.Entry{Value: strings.Trim(r.Text, " \t#")}).Elided() {
				notes.Addf(r.Line, "something is left out here")
				elided = true
			}
		}
	})
	if firstSmart > 0 {
		notes.Addf(firstSmart, "read the smart quotes here and below as plain quotes")
	}
	return rows, elided
}

// straighten replaces the smart quotes that stand where YAML has quotes.
func straighten(text string, e row.Entry) string {
	if !strings.Contains(text, "\xe2\x80") {
		return text
	}
	for _, part := range []string{e.Key, e.Value} {
		inBrackets := strings.HasPrefix(part, "[") || strings.HasPrefix(part, "{")
		switch {
		case inBrackets && !strings.ContainsAny(part, `"'`) && strings.ContainsAny(part, "“”"):
			text = straightDouble.Replace(text)
		case inBrackets && !strings.ContainsAny(part, `"'`), strings.IndexAny(part, "‘’") == 0:
			text = straightSingle.Replace(text)
		case strings.IndexAny(part, "“”„") == 0:
			text = straightDouble.Replace(text)
		}
	}
	return text
}

// paddedText returns the line of the first block of text, if most lines end in spaces.
func paddedText(rows []row.Row) int {
	line, balance := 0, 0
	row.Structure(rows, func(i int, e row.Entry) {
		if balance--; strings.HasSuffix(rows[i].Text, " ") {
			balance += 2
		}
		if line == 0 && e.OpensText() {
			line = rows[i].Line
		}
	})
	if balance <= 0 {
		return 0
	}
	return line
}

// Intact reports whether rows, which parse as YAML, also mean what they say:
// they have their indentation and no elision. It notes what looks like damage
// and might not be.
func Intact(rows []row.Row, notes *document.Notes) bool {
	intact := !Flat(rows)
	row.Structure(rows, func(i int, e row.Entry) {
		switch r := rows[i]; {
		case e.Elided():
			// Three dots alone at the margin end a document, and what follows did parse.
			intact = intact && strings.TrimRight(r.Text, " ") == "..."
		case straighten(r.Text, e) != r.Text:
			notes.Addf(r.Line, "kept the smart quotes as part of the value, as kubectl would: replace them if they are meant as quotes")
		case i == len(rows)-1 && gluedAt(e.Value) > 0:
			notes.Addf(r.Line, "kept the whole value, as kubectl would, though a sentence seems to be glued to it")
		}
	})
	if line := paddedText(rows); line > 0 {
		notes.Addf(line, "kept the spaces at the ends of the lines of this text, as kubectl would")
	}
	return intact
}

// Flat reports whether rows have a key whose value should be indented below it, and no indentation.
func Flat(rows []row.Row) bool {
	opens, indented := false, false
	for _, r := range rows {
		if r.Blank() || isComment(r) {
			continue
		}
		if indented = r.Indent() > 0; indented {
			break
		}
		e := r.Entry()
		opens = opens || e.Key != "" && e.Opens() || e.Dashes != nil
	}
	return opens && !indented
}
