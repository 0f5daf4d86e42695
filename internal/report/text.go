// Package report presents results to people.
package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/settle/settle/internal/result"
)

// maxLine bounds a line of the operator's own words, so that a report fits a screen.
const maxLine = 240

// Plain makes text safe for a terminal: one line, with no control characters.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return '�'
		}
		return r
	}, text)
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command joins words into a line that a shell reads back as those words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !shellSafe.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Finding renders one finding: the property, how to reproduce it, the story,
// the field to blame, the operator's own account, and a remedy.
func Finding(f *result.Finding) string {
	var b strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) > 0 && lines[0] != "" {
			b.WriteString("\n" + title + "\n")
			for _, line := range lines {
				b.WriteString("  " + Plain(line) + "\n")
			}
		}
	}
	fmt.Fprintf(&b, "FAIL %s: %s\n", Plain(string(f.Property)), clip(Plain(f.Summary)))
	if meaning := f.Property.Meaning(); meaning != "" {
		fmt.Fprintf(&b, "     The property: %s.\n", meaning)
	}
	section("Reproduce", f.Reproduce)
	title := "Story"
	if len(f.Profiles) > 0 {
		title += ", under " + Plain(strings.Join(f.Profiles, " and "))
	}
	section(title, f.Story...)
	section("Blame", blame(f)...)
	var own []string
	if f.Site != "" {
		own = append(own, "at "+f.Site)
	}
	for _, line := range f.Logs {
		own = append(own, "log: "+clip(line))
	}
	section("The operator", own...)
	section("Remedy", f.Remedy)
	return b.String()
}

func blame(f *result.Finding) (lines []string) {
	for _, b := range f.Blame {
		lines = append(lines, b.Path+" of "+b.Object)
		width := max(len([]rune(b.Values[0].Value)), len([]rune(b.Values[1].Value)))
		for _, v := range b.Values {
			lines = append(lines, fmt.Sprintf("  %-*s  from %s", width, v.Value, v.Writer))
		}
		lines = append(lines, b.Diff...)
	}
	if len(lines) == 0 && len(f.Fields) > 0 {
		lines = append(lines, strings.Join(f.Fields, ", "))
	}
	return append(lines, f.Detail...)
}

func clip(line string) string {
	if runes := []rune(line); len(runes) > maxLine {
		return string(runes[:maxLine]) + "…"
	}
	return line
}

// Remarks renders a summary's notes and the reasons for its inconclusive cases.
func Remarks(s *result.Summary) string {
	var b strings.Builder
	for _, n := range s.Notes {
		label := "note"
		if n.Property != "" {
			label += " (" + string(n.Property) + ")"
		}
		fmt.Fprintf(&b, "%s: %s\n", label, Plain(n.Summary))
	}
	for _, reason := range s.Reasons {
		fmt.Fprintf(&b, "inconclusive: %s\n", clip(Plain(reason)))
	}
	return b.String()
}

// Totals says in one line how much was really checked.
func Totals(s *result.Summary) string {
	c, cases := s.Counts, "cases"
	if s.Cases == 1 {
		cases = "case"
	}
	line := fmt.Sprintf("%s: %d %s (%d judged, %d refused, %d inconclusive); Pods: %d had to roll, %d had to stay, %d could do either",
		s.Verdict, s.Cases, cases, c.Judged, c.Refused, c.Inconclusive, c.MustRoll, c.MustStay, c.MayRoll)
	if c.Rejected > 0 {
		line += fmt.Sprintf("; the server rejected %d generated steps", c.Rejected)
	}
	return line
}

// Text renders a whole summary.
func Text(s *result.Summary) string {
	var b strings.Builder
	for _, f := range s.Findings {
		b.WriteString(Finding(f) + "\n")
	}
	return b.String() + Remarks(s) + Totals(s) + "\n"
}
