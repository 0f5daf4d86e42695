// Package dice makes labelled draws from a *rapid.T, with exactly the stated odds.
//
// rapid's own integers and samples favour the first few values, which suits a
// number but would skew a weighted choice of move. Only its booleans are even, so
// each choice tosses as few of them as decide it. It shrinks toward the first outcome.
package dice

import (
	"slices"

	"pgregory.net/rapid"
)

// maxCoins bounds the tosses that keep falling on the line between two outcomes.
const maxCoins = 32

var coin = rapid.Bool()

// draw halves the range [0, total) until all that is left has one outcome. outcome must not decrease.
func draw(t *rapid.T, label string, total int, outcome func(int) int) int {
	if first := outcome(0); first == outcome(total-1) {
		return first
	}
	return rapid.Custom(func(t *rapid.T) int {
		for value, coins := uint64(0), 1; ; coins++ {
			if value *= 2; coin.Draw(t, "coin") {
				value++
			}
			low, high := value*uint64(total)>>coins, ((value+1)*uint64(total)-1)>>coins
			if result := outcome(int(low)); result == outcome(int(high)) || coins == maxCoins {
				return result
			}
		}
	}).Draw(t, label)
}

// Below draws a number from 0 to n-1.
func Below(t *rapid.T, label string, n int) int {
	return draw(t, label, n, func(i int) int { return i })
}

// Chance is true in so many of a hundred draws.
func Chance(t *rapid.T, label string, percent int) bool {
	return Index(t, label, 100-percent, percent) == 1
}

// Index draws the position of one of the weights. It is -1 if none is positive.
func Index(t *rapid.T, label string, weights ...int) int {
	sums, total := make([]int, len(weights)), 0
	for i, weight := range weights {
		total += max(weight, 0)
		sums[i] = total
	}
	if total == 0 {
		return -1
	}
	return draw(t, label, total, func(point int) int {
		i, _ := slices.BinarySearch(sums, point+1)
		return i
	})
}

// Pick returns the zero value if there is no choice.
func Pick[T any](t *rapid.T, label string, choices []T) (choice T) {
	if len(choices) == 0 {
		return choice
	}
	return choices[Below(t, label, len(choices))]
}

// Weighted returns the zero value if no choice has any weight.
func Weighted[T any](t *rapid.T, label string, choices []T, weight func(T) int) (choice T) {
	weights := make([]int, len(choices))
	for i, c := range choices {
		weights[i] = weight(c)
	}
	if i := Index(t, label, weights...); i >= 0 {
		return choices[i]
	}
	return choice
}

// Shuffle reorders list in place.
func Shuffle[T any](t *rapid.T, label string, list []T) {
	for i := range list {
		j := i + Below(t, label, len(list)-i)
		list[i], list[j] = list[j], list[i]
	}
}
