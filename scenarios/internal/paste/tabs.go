package paste

import (
	"math"
	"slices"
	"strings"

	"github.com/settle/settle/scenarios/internal/row"
)

var tabWidths = []int{2, 4, 8}

func hasTabs(rows []row.Row) bool {
	return slices.ContainsFunc(rows, func(r row.Row) bool { return strings.HasPrefix(strings.TrimLeft(r.Text, " "), "\t") })
}

// guessTabs gives rows the width of tab at which they look most like YAML. That
// is enough to find the blocks. Reading one tries every width again.
func guessTabs(rows []row.Row) {
	if !hasTabs(rows) {
		return
	}
	set := func(width int) {
		for i := range rows {
			rows[i].Tab = width
		}
	}
	best, fewest := 0, math.MaxInt
	for _, width := range tabWidths {
		set(width)
		if n := misalignments(rows); n < fewest {
			best, fewest = width, n
		}
	}
	set(best)
}

func misalignments(rows []row.Row) int {
	count, columns := 0, []int{0}
	var previous row.Entry
	row.Structure(rows, func(i int, e row.Entry) {
		indent := rows[i].Indent()
		for len(columns) > 1 && columns[len(columns)-1] > indent {
			columns = columns[:len(columns)-1]
		}
		aligned := columns[len(columns)-1] == indent
		if previous.Opens() {
			aligned = indent > previous.Owner() || indent == previous.Owner() && e.Dashes != nil
		}
		if !aligned || e.Key == "" && e.Dashes == nil || e.OpensText() && (i+1 == len(rows) || rows[i+1].Indent() != e.Owner()+2) {
			count++
		}
		columns, previous = append(append(columns, e.Dashes...), e.Column), e
	})
	return count
}

// Indentations returns the ways to read the white space before rows: tabs of
// several widths, or a first line that was pasted without its own.
func Indentations(rows []row.Row) (ways [][]row.Row, repair string) {
	if hasTabs(rows) {
		for _, width := range tabWidths {
			way := slices.Clone(rows)
			for i, r := range way {
				rest := strings.TrimLeft(r.Text, " \t")
				way[i].Text = strings.ReplaceAll(r.Text[:len(r.Text)-len(rest)], "\t", strings.Repeat(" ", width)) + rest
			}
			if ways = append(ways, way); width == rows[0].Tab {
				ways[0], ways[len(ways)-1] = way, ways[0]
			}
		}
		return ways, "read the tabs in the indentation as spaces"
	}
	if len(rows) < 2 || rows[0].Entry().Opens() || rows[0].Entry().Dashes != nil || rows[0].Indent() == rows[1].Indent() {
		return nil, ""
	}
	way := slices.Clone(rows)
	way[0].Text = strings.Repeat(" ", rows[1].Indent()) + strings.TrimLeft(rows[0].Text, " ")
	return [][]row.Row{way}, "lined the first line up with the second"
}
