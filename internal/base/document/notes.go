package document

import (
	"fmt"
	"slices"
)

const maxNotes = 200

type note struct {
	line int
	text string
}

// Notes collects what a reader guessed, repaired or left out. Like an Error, a
// note never quotes a value. The zero Notes is ready to use.
type Notes struct {
	notes   []note
	dropped int
}

// Addf notes something about a line, once.
func (n *Notes) Addf(line int, format string, args ...any) {
	if len(n.notes) == maxNotes {
		n.dropped++
	} else if added := (note{line, fmt.Sprintf(format, args...)}); !slices.Contains(n.notes, added) {
		n.notes = append(n.notes, added)
	}
}

// Add takes over the notes of other.
func (n *Notes) Add(other Notes) {
	for _, added := range other.notes {
		n.Addf(added.line, "%s", added.text)
	}
	n.dropped += other.dropped
}

// Lines returns the notes in the order of the text, as "name:line: note".
func (n *Notes) Lines(name string) []string {
	slices.SortStableFunc(n.notes, func(a, b note) int { return a.line - b.line })
	var lines []string
	for _, note := range n.notes {
		lines = append(lines, Place(name, note.line)+": "+note.text)
	}
	if n.dropped > 0 {
		lines = append(lines, fmt.Sprintf("%s: %d more notes are not shown", name, n.dropped))
	}
	return lines
}
