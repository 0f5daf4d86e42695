package dice

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOutcomesComeAtTheirOdds(t *testing.T) {
	const draws = 6000
	for name, c := range map[string]struct {
		draw func(*rapid.T) any
		want map[string]float64
	}{
		"below":  {func(t *rapid.T) any { return Below(t, "", 3) }, map[string]float64{"0": 1. / 3, "1": 1. / 3, "2": 1. / 3}},
		"large":  {func(t *rapid.T) any { return Below(t, "", 1<<30) >> 29 }, map[string]float64{"0": .5, "1": .5}},
		"chance": {func(t *rapid.T) any { return Chance(t, "", 6) }, map[string]float64{"false": .94, "true": .06}},
		"index":  {func(t *rapid.T) any { return Index(t, "", 0, 7, 0, 1, 2, 0) }, map[string]float64{"1": .7, "3": .1, "4": .2}},
		"shuffle": {func(t *rapid.T) any {
			list := []int{1, 2, 3}
			Shuffle(t, "", list)
			return list
		}, map[string]float64{"[1 2 3]": 1. / 6, "[1 3 2]": 1. / 6, "[2 1 3]": 1. / 6, "[2 3 1]": 1. / 6, "[3 1 2]": 1. / 6, "[3 2 1]": 1. / 6}},
	} {
		got := map[string]float64{}
		for _, outcome := range rapid.SliceOfN(rapid.Custom(c.draw), draws, draws).Example(0) {
			got[fmt.Sprint(outcome)] += 1. / draws
		}
		for outcome, share := range got {
			if want := c.want[outcome]; len(got) != len(c.want) || math.Abs(share-want) > 4*math.Sqrt(want*(1-want)/draws) {
				t.Errorf("%s: got %v, want %v", name, got, c.want)
			}
		}
	}
}

func TestCoinsDecideInOrder(t *testing.T) {
	for toss, want := range []string{"0 false b [1 2 3] -1 ", "9 true c [3 1 2] -1 "} {
		var got string
		rapid.MakeFuzz(func(t *rapid.T) {
			list := []int{1, 2, 3}
			Shuffle(t, "order", list)
			weighted := Weighted(t, "letter", []string{"a", "b", "c"}, func(s string) int { return int(s[0] - 'a') })
			got = fmt.Sprintf("%v %v %v %v %v %v", Below(t, "number", 10), Chance(t, "chance", 50), weighted, list, Index(t, "none", 0), Pick(t, "none", []string{}))
		})(t, slices.Repeat(binary.LittleEndian.AppendUint64(nil, uint64(toss)), 20))
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
