// Package paste finds the YAML and JSON in text as people paste it into bug
// reports, and undoes the damage that needs no schema to undo.
package paste

import (
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/settle/settle/scenarios/internal/row"
)

var (
	colour     = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	quoteMarks = regexp.MustCompile(`^ *>(?: ?>)*`)
)

// clean removes what terminals and web pages add to a line.
func clean(rows []row.Row) {
	for i := range rows {
		text := rows[i].Text
		if strings.Contains(text, "\x1b") {
			text = colour.ReplaceAllString(text, "")
		}
		rest := strings.TrimLeft(text, " \t\u00a0\u2002\u2003\u3000\u200b\ufeff")
		if lead := text[:len(text)-len(rest)]; strings.Trim(lead, " \t") != "" || strings.Contains(rest, ":\u00a0") || strings.HasPrefix(rest, "-\u00a0") {
			text = wideSpaces.Replace(text)
		}
		rows[i].Text = text
	}
}

var wideSpaces = strings.NewReplacer("\u00a0", " ", "\u2002", " ", "\u2003", " ", "\u3000", " ", "\u200b", "", "\ufeff", "")

// unquote removes the > of a quotation, or of a shell's prompt in a heredoc,
// and returns the lines that had one.
func unquote(rows []row.Row) map[int]bool {
	quoted := map[int]bool{}
	row.Structure(rows, func(i int, e row.Entry) {
		if e.Key == "" && e.Dashes == nil && strings.HasPrefix(e.Value, ">") {
			quoted[rows[i].Line] = true
		}
	})
	for start := 0; start < len(rows); start++ {
		end, spaced := start, true
		for ; end < len(rows) && quoted[rows[end].Line]; end++ {
			rows[end].Text = rows[end].Text[len(quoteMarks.FindString(rows[end].Text)):]
			spaced = spaced && (rows[end].Text == "" || rows[end].Text[0] == ' ')
		}
		for ; start < end; start++ {
			if spaced {
				rows[start].Text = strings.TrimPrefix(rows[start].Text, " ")
			}
		}
	}
	return quoted
}

var (
	lineNumber = regexp.MustCompile(`^[ \t]*(\d{1,7})(?:\t| *[│|] ?|: ?| |$)`)
	boxRule    = regexp.MustCompile(`^\s*[─━═┌┬┐├┼┤└┴┘╭╰]`)
	boxSides   = regexp.MustCompile(`^\s*│(.*?)(?:\s*│\s*)?$`)
)

// unpage removes a pager's line numbers and boxes.
func unpage(rows []row.Row) {
	number := func(i int) (n, width int) {
		if text := strings.TrimLeft(rows[i].Text, " \t"); text != "" && '0' <= text[0] && text[0] <= '9' {
			if m := lineNumber.FindStringSubmatch(rows[i].Text); m != nil {
				n, _ = strconv.Atoi(m[1]) // at most seven digits
				return n, len(m[0])
			}
		}
		return 0, 0
	}
	next := 0
	row.Structure(rows, func(start int, _ row.Entry) {
		if start < next {
			return
		}
		first, _ := number(start)
		next = start + 1
		for ; first > 0 && next < len(rows); next++ {
			if n, _ := number(next); n != first+next-start {
				break
			}
		}
		if next-start >= 3 {
			for i := start; i < next; i++ {
				_, width := number(i)
				rows[i].Text = rows[i].Text[width:]
			}
		} else if text := rows[start].Text; strings.Contains(text, "\xe2") {
			if boxRule.MatchString(text) {
				rows[start].Text = ""
			} else if m := boxSides.FindStringSubmatch(text); m != nil {
				rows[start].Text = m[1]
			}
		}
	})
}

// untick removes the backticks from lines that each have a pair of their own.
func untick(rows []row.Row) {
	inRun := false
	for i, r := range rows {
		text := strings.TrimSpace(r.Text)
		inRun = len(text) >= 2 && text[0] == '`' && text[len(text)-1] == '`' && (text[1] != '`' || inRun && len(text) == 2) &&
			(inRun || i+1 < len(rows) && strings.HasPrefix(strings.TrimSpace(rows[i+1].Text), "`") && row.Row{Text: text[1 : len(text)-1]}.Entry().Key != "")
		if inRun {
			rows[i].Text = r.Text[:strings.IndexByte(r.Text, '`')] + text[1:len(text)-1]
		}
	}
}

// region is a stretch of text inside one fence, or between two.
type region struct {
	rows   []row.Row
	fenced bool
	// language is the fence's tag.
	language string
	side     Side
}

var (
	fence       = regexp.MustCompile("^(?:```+|~~~+|\\{code[^}]*\\}|\\{noformat\\})\\s*([\\w+-]*$)?")
	htmlTags    = regexp.MustCompile(`(?i)^(?:\s*(?:<summary>.*</summary>|</?(?:details|summary|p|br|div|pre|code|blockquote)(?: [^>]*)?/?>))+|(?:</(?:details|p|div|pre|code|blockquote)>\s*|<br ?/?>\s*)+$`)
	gluedHeader = regexp.MustCompile("^(.*[^\\s#\"'-].*?)(apiVersion: [\\w./-]+)\\s*$")
)

// regions cuts rows at fences, and removes the HTML around lines.
func regions(rows []row.Row) []region {
	all := []region{{}}
	add := func(added ...row.Row) { all[len(all)-1].rows = append(all[len(all)-1].rows, added...) }
	cut := func(fenced bool, language string) { all = append(all, region{fenced: fenced, language: language}) }
	inString := 0
	for i, r := range rows {
		now := all[len(all)-1]
		trimmed := strings.TrimSpace(r.Text)
		if now.language == "html" && strings.Contains(r.Text, "&") && !strings.Contains(r.Text, "<") {
			r.Text = html.UnescapeString(r.Text)
		}
		if inString--; inString > 0 || inString == 0 && (!now.fenced || strings.Trim(trimmed, "`") == "") || trimmed == "" {
			add(r)
			continue
		}
		closes := false
		switch first := trimmed[0]; {
		case strings.IndexByte("`~{", first) >= 0 && fence.MatchString(trimmed):
			m := fence.FindStringSubmatch(trimmed)
			cut(!now.fenced, m[1])
			r.Text, closes = strings.CutSuffix(trimmed[len(m[0]):], "```")
		case first == '<' || strings.HasSuffix(trimmed, ">"):
			bare := htmlTags.ReplaceAllString(r.Text, "")
			if bare != r.Text {
				if strings.Contains(r.Text, "<pre") || strings.Contains(r.Text, "<code") {
					cut(true, "html")
				}
				closes = strings.Contains(r.Text, "</pre>") || strings.Contains(r.Text, "</code>")
				if r.Text = bare; all[len(all)-1].language == "html" {
					r.Text = html.UnescapeString(bare)
				}
			}
		case now.fenced && strings.HasSuffix(trimmed, "```"):
			r.Text, closes = strings.TrimRight(r.Text, "` \t"), true
		case !now.fenced && strings.HasSuffix(trimmed, "```") && strings.Count(trimmed, "```") == 1:
			add(row.Row{Line: r.Line, Text: strings.TrimRight(r.Text, "` \t")})
			cut(true, "")
			continue
		case first == '`' && strings.Count(trimmed, "`") == 1:
			r.Text = strings.Replace(r.Text, "`", "", 1)
			cut(true, "`")
		case strings.Count(trimmed, "`") == 1 && (now.language == "`" || strings.HasSuffix(trimmed, "`")):
			var after string
			r.Text, after, _ = strings.Cut(r.Text, "`")
			add(r)
			cut(false, "")
			r.Text = strings.TrimSpace(after)
		}
		parts := unglue(r)
		add(parts...)
		if closes {
			cut(false, "")
		} else if inString < 0 {
			inString = parts[len(parts)-1].Entry().Continuation(rows[i+1:])
		}
	}
	return all
}

var (
	oneLine    = regexp.MustCompile(`apiVersion: \S+ +kind: \w+ +\w+:`)
	entryStart = regexp.MustCompile(` +(?:- +)*[\w./-]+:(?: |$)| +- `)
)

// unglue parts a manifest from the text before its first line, and gives back
// the line ends to one that is all on one line.
func unglue(r row.Row) []row.Row {
	at := strings.Index(r.Text, "apiVersion: ")
	if at < 0 {
		return []row.Row{r}
	}
	if m := oneLine.FindStringIndex(r.Text); m != nil && r.Entry().Key != "message" {
		rows := []row.Row{{Line: r.Line, Text: r.Text[:m[0]]}}
		rest, after, _ := strings.Cut(r.Text[m[0]:], "`")
		for rest != "" {
			var entry string
			entry, rest = cutEntry(rest)
			rows = append(rows, row.Row{Line: r.Line, Text: entry})
		}
		return append(rows, row.Row{Line: r.Line, Text: strings.TrimSpace(after)})
	}
	if m := gluedHeader.FindStringSubmatch(r.Text); m != nil && r.Entry().Key != "apiVersion" && strings.Trim(m[1], " \t+-#") != "" && !strings.HasPrefix(strings.TrimSpace(m[1]), "#") {
		return []row.Row{{Line: r.Line, Text: strings.TrimSuffix(m[1], "`")}, {Line: r.Line, Text: m[2]}}
	}
	return []row.Row{r}
}

// cutEntry splits text before the second key or dash in it.
func cutEntry(text string) (entry, rest string) {
	from := len(text) - len(strings.TrimLeft(text, "- "))
	if e := (row.Row{Text: text}).Entry(); e.Value != "" && strings.ContainsAny(e.Value[:1], `"'`) {
		from = len(strings.TrimRight(text, " \t")) - len(e.Value) + row.QuoteEnd(e.Value)
	}
	if m := entryStart.FindStringIndex(text[from:]); m != nil {
		return text[:from+m[0]], strings.TrimLeft(text[from+m[0]:], " ")
	}
	return text, ""
}
