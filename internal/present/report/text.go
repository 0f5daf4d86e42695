// Package report presents results to people.
package report

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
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

// Remarks renders a summary's questions and notes, and the reasons for its inconclusive cases.
func Remarks(s *result.Summary) string {
	var b strings.Builder
	for _, q := range s.Questions {
		fmt.Fprintf(&b, "question (%s): %s\n", Plain(string(q.Property)), Plain(q.Text))
		for _, seen := range q.Seen {
			fmt.Fprintf(&b, "  seen: %s\n", clip(Plain(seen)))
		}
		fmt.Fprintf(&b, "  If so, set `%s`. If not, set `%s`.\n", Plain(q.Accept), Plain(q.Require))
	}
	if len(s.Ignored) > 0 {
		fmt.Fprintf(&b, "note (%s): editing %s changed no child\n", suite.IgnoredField, Plain(strings.Join(s.Ignored, ", ")))
	}
	for _, n := range s.Notes {
		label := "note"
		if n.Property != "" {
			label += " (" + string(n.Property) + ")"
		}
		fmt.Fprintf(&b, "%s: %s\n", label, Plain(n.Summary))
	}
	for _, reason := range inconclusive(s) {
		fmt.Fprintf(&b, "inconclusive: %s\n", clip(Plain(reason)))
	}
	return b.String()
}

// inconclusive returns the cases' reasons, and the shortfall unless one of them says as much.
func inconclusive(s *result.Summary) []string {
	told := s.Cases == 1 && len(s.Reasons) > 0 || slices.ContainsFunc(s.Reasons, func(reason string) bool { return strings.HasSuffix(reason, s.Shortfall) })
	if s.Shortfall == "" || told {
		return s.Reasons
	}
	return append(slices.Clip(s.Reasons), s.Shortfall)
}

// Totals says how much was really checked. Its last line starts with the verdict.
func Totals(s *result.Summary) string {
	var b strings.Builder
	c := s.Counts
	if c.Edits > 0 {
		fmt.Fprintf(&b, "edits: %d of %d judged, in %s; %d changed a child\n", c.EditsJudged, c.Edits, count(s.FieldsJudged, "field"), c.EditsReached)
	}
	var excuses []string
	for _, excuse := range slices.Sorted(maps.Keys(s.Excused)) {
		excuses = append(excuses, fmt.Sprint(Plain(string(excuse)), " ", s.Excused[excuse]))
	}
	if len(excuses) > 0 {
		fmt.Fprintf(&b, "excused: %s\n", strings.Join(excuses, ", "))
	}
	excused := ""
	if c.Excused > 0 {
		excused = fmt.Sprintf("%d excused, ", c.Excused)
	}
	fmt.Fprintf(&b, "%s: %s (%d judged, %d refused, %s%d inconclusive); Pods: %d had to roll, %d had to stay, %d could do either",
		s.Verdict, count(s.Cases, "case"), c.Judged, c.Refused, excused, c.Inconclusive, c.MustRoll, c.MustStay, c.MayRoll)
	if c.Rejected > 0 {
		fmt.Fprintf(&b, "; the server rejected %d generated steps", c.Rejected)
	}
	return b.String()
}

// Text renders a whole summary.
func Text(s *result.Summary) string {
	var b strings.Builder
	for _, f := range s.Findings {
		b.WriteString(Finding(f) + "\n")
	}
	for _, f := range s.Known {
		fmt.Fprintf(&b, "known %s: %s\n", Plain(string(f.Property)), Headline(f))
	}
	return b.String() + Remarks(s) + Totals(s) + "\n"
}
