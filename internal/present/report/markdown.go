package report

import (
	"fmt"
	"regexp"
	"strings"
)

// maxMarkdown keeps the findings within what GitHub takes as a job's summary.
const maxMarkdown = 900_000

var backticks = regexp.MustCompile("`+")

// Markdown renders the outcome for a job's summary. Whatever came from an
// operator or a manifest is in code, where no markup, link or mention works.
func (o *Outcome) Markdown() ([]byte, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "# settle: %s\n\n", o.Verdict)
	totals := Plain(o.Title) + "\n" + Totals(o.Summary) + "\n"
	for _, c := range o.Coverage {
		totals += Plain(c.String()) + "\n"
	}
	b.WriteString(codeBlock(totals))
	for _, list := range []struct {
		title   string
		entries []*Entry
	}{{"finding", o.Findings}, {"known finding", o.Known}} {
		if len(list.entries) > 0 {
			fmt.Fprintf(&b, "## %s\n\n", count(len(list.entries), list.title))
			for _, e := range list.entries {
				fmt.Fprintf(&b, "- %s in %s: %s\n", codeSpan(e.ID), codeSpan(e.Operator), codeSpan(Headline(e.Finding)))
			}
			b.WriteString("\n")
		}
	}
	for i, e := range o.Findings {
		section := fmt.Sprintf("### %s\n\n%s", codeSpan(e.ID), codeBlock(e.text()))
		if b.Len()+len(section) > maxMarkdown {
			fmt.Fprintf(&b, "See report.html for the other %s.\n\n", count(len(o.Findings)-i, "finding"))
			break
		}
		b.WriteString(section)
	}
	if remarks := Remarks(o.Summary); remarks != "" {
		b.WriteString("## Notes\n\n" + codeBlock(remarks))
	}
	return escapeControls([]byte(b.String())), nil
}

// fence returns more backticks than text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeBlock(lines string) string {
	return fence(lines, 3) + "text\n" + lines + fence(lines, 3) + "\n\n"
}

func codeSpan(text string) string {
	return fence(text, 1) + " " + Plain(text) + " " + fence(text, 1)
}
