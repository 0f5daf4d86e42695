// Package suggest finds the word that someone meant.
package suggest

import (
	"fmt"
	"strings"
)

// Hint says which of the choices word is a slip for, or else lists them.
func Hint[S ~string](word S, choices []S) string {
	best, least := S(""), len(word)/3+2
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
		if len(word) > 2*len(choice) {
			continue
		}
		if d := distance(strings.ToLower(string(word)), strings.ToLower(names[i])); d < least {
			best, least = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of " + strings.Join(names, ", ")
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
