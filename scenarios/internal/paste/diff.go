package paste

import (
	"slices"
	"strings"

	"github.com/settle/settle/scenarios/internal/row"
)

// Side says which half of a diff a block is, if any.
type Side int

// The sides. The block for After follows the one for Before.
const (
	NoDiff Side = iota
	Before
	After
)

// undiff makes two regions of each diff in r: the text before, and the text after.
func undiff(r region) []region {
	var regions []region
	done := 0
	for i := 0; i < len(r.rows); i++ {
		if !marksDiff(r.rows[i], r.language == "diff") {
			continue
		}
		start, end := i, i+1
		for !isHunk(r.rows[i]) && start > done && inDiff(r.rows[start-1], r.fenced) {
			start--
		}
		for end < len(r.rows) && inDiff(r.rows[end], r.fenced) {
			end++
		}
		regions = append(regions,
			region{rows: r.rows[done:start], fenced: r.fenced},
			region{rows: side(r.rows[start:end], '-'), fenced: true, side: Before},
			region{rows: side(r.rows[start:end], '+'), fenced: true, side: After})
		done, i = end, end-1
	}
	r.rows = r.rows[done:]
	return append(regions, r)
}

func isHunk(r row.Row) bool { return strings.HasPrefix(r.Text, "@@ ") }

// marksDiff reports whether r can only be part of a diff. A - may start a list
// item, and "+ word" a line of a shell's trace.
func marksDiff(r row.Row, tagged bool) bool {
	if r.Text == "" || isHunk(r) {
		return r.Text != ""
	}
	if r.Text[0] != '+' && r.Text[0] != '-' {
		return false
	}
	e := row.Row{Text: r.Text[1:]}.Entry()
	if r.Text[0] == '-' && !tagged || e.Key == "" && e.Dashes == nil {
		return false
	}
	return !capitalized(e.Key) || strings.HasPrefix(r.Text[1:], "  ")
}

func inDiff(r row.Row, fenced bool) bool {
	if r.Text == "" {
		return fenced
	}
	if strings.HasPrefix(r.Text, "--- ") || strings.HasPrefix(r.Text, "+++ ") || isHunk(r) {
		return false
	}
	e := r.Entry()
	return strings.IndexByte(" +-\\", r.Text[0]) >= 0 || e.Key != "" && !capitalized(e.Key) || e.Elided()
}

// side returns the unchanged rows and those that have the given mark.
func side(rows []row.Row, mark byte) []row.Row {
	// A diff made by hand has no column for the marks. They push the line to the
	// right or else take the place of a space, which leaves an odd indentation.
	byHand := slices.ContainsFunc(rows, func(r row.Row) bool { return !isHunk(r) && r.Text != "" && strings.IndexByte(" +-\\", r.Text[0]) < 0 })
	var kept []row.Row
	for _, r := range rows {
		switch {
		case isHunk(r) || strings.HasPrefix(r.Text, `\`):
			continue
		case r.Text == "" || r.Text == "---":
		case r.Text[0] == mark:
			if r.Text = r.Text[1:]; byHand && r.Indent()%2 == 1 {
				r.Text = " " + r.Text
			}
		case r.Text[0] == '+' || r.Text[0] == '-':
			continue
		case !byHand:
			r.Text = r.Text[1:]
		}
		kept = append(kept, r)
	}
	return kept
}
