package external

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/internal/input/subject"
)

const (
	// enoughSamples is how many healthy ones are taken from a folder that nobody named, once each kind has had its turn.
	enoughSamples = 6
	// maxTried is how many of those are tried at most, since all may meet the same obstacle.
	maxTried = 3 * enoughSamples
)

// examineAll keeps the healthy samples for doctor's own edits. Settings that name a choice
// of them also get those that may show a bug, or the search would pass for lack of them.
func (d *doctor) examineAll(ctx context.Context, samples []subject.Sample) error {
	choosing, kinds := d.settings != nil && d.settings.foundSamples, 0
	if choosing {
		samples, kinds = d.plainestOfEachKindFirst(samples)
	}
	var suspects []subject.Sample
	for i, sample := range samples {
		if err := ctx.Err(); err != nil {
			return err
		}
		tried := i + 1
		if choosing {
			progress.Say(fmt.Sprintf("trying sample %d of %d", tried, len(samples)))
		}
		found := d.examine(ctx, sample)
		for len(found.obstacles) > 0 && d.mend(found.obstacles[0]) {
			found = d.examine(ctx, sample)
		}
		for _, text := range found.obstacles {
			d.record(obstacle{sample.File, text, found.suspect})
		}
		if found.suspect {
			suspects = append(suspects, sample)
		} else if len(found.obstacles) == 0 {
			d.line("ok", sample.File+": created, restarted and deleted twice")
			d.Starts = append(d.Starts, sample)
		}
		if found.cannotStart || choosing && tried >= kinds && (len(d.Starts) >= enoughSamples || tried >= maxTried) {
			break
		}
	}
	if chosen := slices.Concat(d.Starts, suspects); choosing && len(d.Starts) > 0 && len(chosen) < len(samples) {
		d.settings.Samples = sampleFiles(chosen)
	}
	return nil
}

func sampleFiles(samples []subject.Sample) (files []string) {
	for _, sample := range samples {
		for _, file := range append([]string{sample.File}, sample.With...) {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// plainestOfEachKindFirst goes round the kinds, taking the smallest sample that is left of each.
func (d *doctor) plainestOfEachKindFirst(samples []subject.Sample) (ordered []subject.Sample, kinds int) {
	samples = slices.SortedStableFunc(slices.Values(samples), func(a, b subject.Sample) int { return cmp.Compare(a.Size(), b.Size()) })
	var rounds [][]subject.Sample
	taken := map[string]int{}
	for _, sample := range samples {
		var kind string
		for _, o := range sample.Objects {
			if d.IsCustom(o) {
				kind = o.GetKind()
			}
		}
		if taken[kind] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[taken[kind]] = append(rounds[taken[kind]], sample)
		taken[kind]++
	}
	return slices.Concat(rounds...), len(taken)
}
