package generate

import "math/rand/v2"

// dice makes every choice from the bare PCG stream, which no Go release will change.
type dice struct{ source *rand.PCG }

func newDice(seed uint64) dice { return dice{rand.NewPCG(seed, 0x5e771e)} }

func (d dice) below(n int) int { return int(d.source.Uint64() % uint64(n)) }

func (d dice) percent(p int) bool { return d.below(100) < p }

// pick returns the zero value if there is no choice.
func pick[T any](d dice, choices []T) (choice T) {
	if len(choices) == 0 {
		return choice
	}
	return choices[d.below(len(choices))]
}

// pickWeighted returns the zero value if no choice has any weight.
func pickWeighted[T any](d dice, choices []T, weight func(T) int) (choice T) {
	total := 0
	for _, c := range choices {
		if w := weight(c); w > 0 {
			total += w
			if d.below(total) < w {
				choice = c
			}
		}
	}
	return choice
}

func shuffle[T any](d dice, list []T) {
	for i := len(list) - 1; i > 0; i-- {
		j := d.below(i + 1)
		list[i], list[j] = list[j], list[i]
	}
}
