// Package suggest finds the word that someone meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that word is a slip for, or "".
func Nearest[S ~string](word S, choices []S) (best S) {
	least := len(word)/3 + 2
	for _, choice := range choices {
		if word == "" || len(word) > 2*len(choice) {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(string(word)), strings.ToLower(string(choice))); d < least {
			best, least = choice, d
		}
	}
	return best
}

// Hint says which of the choices word is a slip for, or else lists them.
func Hint[S ~string](word S, choices []S) string {
	if best := Nearest(word, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "use one of " + strings.Join(names, ", ")
}
