package campaign

import (
	"fmt"
	"slices"
	"strings"
)

// missing says what the shards of one campaign lack to be the whole of it, or returns "".
func missing(shards []*folder) string {
	var first string
	for _, same := range groupBy(shards, func(f *folder) string { return fmt.Sprint(f.Shard.Count) }) {
		lack := missingFromSplit(same)
		if lack == "" {
			return "" // one whole split covers every case
		} else if first == "" {
			first = lack
		}
	}
	return first
}

// missingFromSplit is missing for shards that have the same Count.
func missingFromSplit(shards []*folder) string {
	name, count := shards[0].Name, shards[0].Shard.Count
	present, ran, cases := map[int]bool{}, map[int]bool{}, 0
	for _, f := range shards {
		present[f.Shard.Index], cases = true, max(cases, f.Cases)
		for _, r := range f.records {
			ran[r.Number] = true
		}
	}
	const named = 10
	var absent []string
	for index := 0; index < count && len(absent) < named; index++ {
		if !present[index] {
			absent = append(absent, fmt.Sprintf("%d/%d", index, count))
		}
	}
	if len(absent) > 0 {
		if len(absent) < count-len(present) {
			absent = append(absent, "more")
		}
		return fmt.Sprintf("this covers %d of the %d shards of %s, and lacks %s: shards go together only if they have the same build, settings and seed",
			len(present), count, name, strings.Join(absent, ", "))
	}
	// A shard that was stopped, or had an obstacle, gives its own reason.
	if len(ran) < cases && !slices.ContainsFunc(shards, func(f *folder) bool { return !f.Finished || f.plan == nil || f.plan.Obstacle != "" }) {
		return fmt.Sprintf("the shards of %s hold %d of its %d cases: give each the same --cases", name, len(ran), cases)
	}
	return ""
}
