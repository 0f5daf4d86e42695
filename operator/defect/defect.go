// Package defect names the faulty logic that a reference operator can switch on.
package defect

import (
	"fmt"
	"slices"
	"strings"
)

// Upstream selects every defect that the reported release had.
const Upstream = "upstream"

// Defect is one piece of faulty logic.
type Defect struct {
	Name string
	// Summary says what the faulty logic does.
	Summary string
	// Upstream is true if the reported release had it.
	Upstream bool
}

// Set holds the defects that are on. The zero Set is a correct operator.
type Set map[Defect]bool

// Select returns the named defects out of known.
func Select(known []Defect, names ...string) (Set, error) {
	set := Set{}
	for _, name := range names {
		if name != Upstream && !slices.ContainsFunc(known, func(d Defect) bool { return d.Name == name }) {
			choices := []string{Upstream}
			for _, d := range known {
				choices = append(choices, d.Name)
			}
			return nil, fmt.Errorf("unknown defect %q: choose from %s", name, strings.Join(choices, ", "))
		}
		for _, d := range known {
			if d.Name == name || name == Upstream && d.Upstream {
				set[d] = true
			}
		}
	}
	return set, nil
}
