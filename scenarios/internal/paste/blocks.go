package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/scenarios/internal/row"
)

// Block is what looks like one YAML or JSON document.
type Block struct {
	Rows []row.Row
	// Prose is the text since the block before.
	Prose []row.Row
	// Quoted blocks may only repeat what someone else wrote.
	Quoted bool
	Side   Side
}

// Line is where b starts.
func (b Block) Line() int { return b.Rows[0].Line }

// Page is a text, taken apart.
type Page struct {
	Blocks []Block
	// Prose is all that lies outside the blocks.
	Prose []row.Row
}

var (
	patchCommand = regexp.MustCompile(`\b(?:kubectl|oc) .*\bpatch .*?'(\{.*\})'`)
	editCommand  = regexp.MustCompile(`\b(?:kubectl|oc) (?:-\S+ (?:\S+ )?)?(edit|patch|scale|set|label|annotate|delete|rollout restart) `)
)

// Read finds the blocks in text.
func Read(text string, notes *document.Notes) (Page, error) {
	rows := row.Split(text)
	clean(rows)
	guessTabs(rows)
	quoted := unquote(rows)
	unpage(rows)
	untick(rows)
	guessTabs(rows)
	page := Page{Prose: make([]row.Row, 0, len(rows))}
	told := 0
	add := func(rows []row.Row, side Side) {
		page.Blocks = append(page.Blocks, Block{Rows: dedent(rows), Prose: page.Prose[told:], Quoted: quoted[rows[0].Line], Side: side})
		told = len(page.Prose)
	}
	for _, whole := range regions(rows) {
		for _, r := range undiff(whole) {
			// afterBlock holds until the first line that might have been meant as more of a block.
			afterBlock := false
			for rest := r.rows; len(rest) > 0; {
				n, worthwhile := measure(rest, r.fenced, notes)
				if worthwhile {
					glued := cutProse(&rest[n-1], rest[:n], notes)
					add(rest[:n], r.side)
					if after := rows[rest[n-1].Line:]; r.side == NoDiff && goesOn(rows[rest[0].Line-1].Indent(), after) {
						notes.Addf(after[0].Line, "not valid YAML from here on: ended the manifest, though the indented lines below may be part of it")
					}
					page.Prose, afterBlock = append(page.Prose, glued...), true
				} else {
					stray := !rest[0].Blank() && !rest[0].IsSeparator() && !isShell(rest[0].Text)
					if afterBlock && stray && (r.fenced || !startsProse(rest[0].Text)) {
						notes.Addf(rest[0].Line, "left out the text from this line on, which is not part of the YAML above")
					}
					afterBlock = afterBlock && r.fenced && !stray
					page.Prose = append(page.Prose, rest[:n]...)
					if patch := command(rest[0], notes); patch != nil {
						add(patch, NoDiff)
					}
				}
				if len(page.Blocks) > document.MaxDocuments {
					return Page{}, document.TooMany(rest[0].Line)
				}
				rest = rest[n:]
			}
		}
	}
	return page, nil
}

// startsProse matches the start of a sentence, a bullet or a numbered step.
var startsProse = regexp.MustCompile(`^\s*(?:\p{Lu}\p{Ll}|I |[-*] |\d+[.)] )`).MatchString

// command returns the body of a kubectl patch, and notes other commands that change things.
func command(r row.Row, notes *document.Notes) []row.Row {
	if !strings.Contains(r.Text, "kubectl ") && !strings.Contains(r.Text, "oc ") {
		return nil
	}
	if m := patchCommand.FindStringSubmatch(r.Text); m != nil {
		return []row.Row{{Line: r.Line, Text: m[1]}}
	}
	if m := editCommand.FindStringSubmatch(r.Text); m != nil {
		notes.Addf(r.Line, "left out the command kubectl %s: add a step if it matters", m[1])
	}
	return nil
}

// goesOn reports whether the text after a block is indented like more of it.
func goesOn(base int, after []row.Row) bool {
	for _, r := range after[:min(len(after), 3)] {
		text := strings.TrimSpace(r.Text)
		if text != "" && r.Indent() > base && !isComment(r) {
			return true
		}
		if text == "" || strings.HasSuffix(text, ":") || r.Entry().Key != "" || strings.ContainsAny(text[:1], "`~-<$#{") {
			break
		}
	}
	return false
}

func dedent(rows []row.Row) []row.Row {
	common := rows[0].Text[:len(rows[0].Text)-len(strings.TrimLeft(rows[0].Text, " \t"))]
	for _, r := range rows {
		for common != "" && !strings.HasPrefix(r.Text, common) && !r.Blank() && !r.Entry().Elided() && !isComment(r) {
			common = common[:len(common)-1]
		}
	}
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Text = strings.TrimPrefix(rows[i].Text, common)
	}
	return rows
}

var gluedProse = []*regexp.Regexp{
	regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|'[^']*'|\[.*\]|\{.*\})(\pL.*)$`),
	regexp.MustCompile(`^([^"'\[{#](?:[^#]*?[^\s(#])??)((?:The|This|That|These|There|It|We|Then|After|When|However|But|Now)[ ,'’].+)$`),
	regexp.MustCompile(`^(\d+|true|false)((?:[A-Z][a-z]*|[a-z]{2,})[,'’]?\w* .*)$`),
	regexp.MustCompile(`^([^\s"'\[{#]*[^\s"'\[{#(_-])((?:[A-Z][a-z]+|I)(?:['’]\w+|,)? \S+ .*[.:!?])$`),
}

// gluedAt returns the length of the value that a sentence is glued to, or 0.
func gluedAt(value string) int {
	for _, pattern := range gluedProse {
		if m := pattern.FindStringSubmatch(value); m != nil && !strings.Contains(m[2], " #") && !strings.ContainsAny(m[2][len(m[2])-1:], `"']}`) {
			return len(m[1])
		}
	}
	return 0
}

// cutProse takes off a sentence that is glued to the last of rows.
func cutProse(last *row.Row, rows []row.Row, notes *document.Notes) []row.Row {
	at := 0
	var value string
	row.Structure(rows, func(i int, e row.Entry) {
		if i == len(rows)-1 && (e.Key != "" || e.Dashes != nil) {
			value, at = e.Value, gluedAt(e.Value)
		}
	})
	if at == 0 {
		return nil
	}
	last.Text = strings.TrimSuffix(strings.TrimRight(last.Text, " \t"), value[at:])
	notes.Addf(last.Line, "cut off the sentence that is glued to this line's value")
	return []row.Row{{Line: last.Line, Text: value[at:]}}
}
