package search

import (
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/cases/dice"
)

// sort is a sort of generated case.
type sort int

const (
	aMove sort = iota
	aChain
	aDraw
)

// The first two cases try much at once. The rest go in rounds.
var (
	firstCases = []sort{aMove, aMove}
	round      = []sort{aChain, aMove, aChain, aDraw, aChain, aMove}
)

// sortOf returns the sort of a case, and how many of that sort come before it.
func sortOf(number int) (_ sort, earlier int) {
	if number < len(firstCases) {
		return aMove, number
	}
	rounds, place := (number-len(firstCases))/len(round), (number-len(firstCases))%len(round)
	for i, s := range round {
		if s == round[place] {
			if earlier += rounds; i < place {
				earlier++
			}
		}
	}
	if round[place] == aMove {
		earlier += len(firstCases)
	}
	return round[place], earlier
}

// Case returns the generated case with this number.
func (s *Search) Case(seed uint64, number int) Case {
	var c Case
	switch sort, earlier := sortOf(number); {
	case sort == aMove && earlier < len(s.moves):
		c = s.moves[earlier](seed).example(seed, number)
	case sort == aChain && earlier < s.generator.Legs():
		c = s.chainCase(seed, earlier)
	case sort == aChain && (earlier-s.generator.Legs())%2 == 0:
		// Once the tour is over, variations and faults have more to show.
		c = s.chainCase(seed, (earlier+s.generator.Legs())/2)
	}
	if len(c.Steps) == 0 {
		return s.Generator(firstLeaf(seed) + number).Example(mix(seed, number))
	}
	return c
}

func (s *Search) chainCase(seed uint64, chain int) Case {
	return s.chain(s.generator.Chain(chain, firstLeaf(seed))).example(seed, chain)
}

// firstLeaf starts each seed's sweep of the schema elsewhere.
func firstLeaf(seed uint64) int { return int(seed * 7919 % 100_003) }

func mix(seed uint64, number int) int {
	return int((seed*0x9e3779b97f4a7c15 + uint64(number)) * 0xbf58476d1ce4e5b9 >> 1)
}

// example draws m's case with a schedule of its own. That is an even one, under which a namespace is emptied in the hardest order.
func (m move) example(seed uint64, number int) Case {
	return rapid.Custom(func(t *rapid.T) Case {
		schedule := drawSchedule(t) &^ 1
		c := m(t)
		c.Seed = schedule
		return c
	}).Example(mix(seed, number))
}

func drawSchedule(t *rapid.T) uint64 { return uint64(dice.Below(t, "schedule", 1<<12)) }
