package campaign

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// tally adds up folders.
type tally struct {
	*report.Outcome
	known known
	// home, if set, is where the findings' scenarios go.
	home string
	// notes and gaps come before the cases' own remarks. A gap keeps the verdict from being a pass.
	notes []result.Note
	gaps  []string
	err   error
}

// publish returns the outcome of some folders and, if home is set, writes it there.
// The outcome is whole even if that fails.
// If they are merged, they must be all of their campaigns.
func publish(folders []*folder, known known, home string, merged bool) (*report.Outcome, error) {
	t := &tally{Outcome: report.NewOutcome(result.NewSummary()), known: known, home: home}
	byName := groupBy(folders, func(f *folder) string { return f.Name })
	var names []string
	for _, same := range byName {
		names = append(names, same[0].Name)
		counts := map[string]int{}
		for _, shards := range groupBy(same, (*folder).identity) {
			t.addCases(shards, counts)
			if lack := missing(shards); merged && lack != "" {
				t.gap("%s", lack)
			}
		}
		t.addFindings(same, counts)
		t.addCoverage(same)
		if hidesAll(same) {
			t.gap("no case of %s got past the bugs that the earlier revision has too, so the change was not checked: mend or excuse those first", same[0].Name)
		}
	}
	t.noteUnmatched()
	t.Title, t.Folder = "Campaign on "+strings.Join(names, ", "), home
	t.Notes, t.Reasons = append(append([]result.Note{}, t.notes...), t.Notes...), append(t.gaps, t.Reasons...)
	switch {
	case len(t.Findings) > 0:
		t.Verdict, t.Shortfall = result.Fail, ""
	case len(t.gaps) > 0:
		t.Verdict = result.Inconclusive
	}
	t.Outcome = output.Safe(nil, t.Outcome)
	if home != "" {
		t.writeReports()
	}
	return t.Outcome, t.err
}

// noteUnmatched names the known findings that were not seen, so that the list can be kept true.
func (t *tally) noteUnmatched() {
	unmatched := slices.DeleteFunc(slices.Sorted(maps.Keys(t.known)), func(id string) bool {
		return slices.ContainsFunc(t.Known, func(e *report.Entry) bool { return e.ID == id })
	})
	if len(unmatched) > 0 {
		t.note(result.Note{Summary: "listed as known but not seen, so mended, not reached, or found under a new ID: " + strings.Join(unmatched, ", ")})
	}
}

func (t *tally) writeReports() {
	var failure error
	for name, render := range report.Files {
		file := filepath.Join(t.home, name)
		data, err := render(t.Outcome)
		if err = cmp.Or(err, output.CheckReplaceable(file, report.IsReport)); err == nil {
			err = output.WriteFile(file, data)
		}
		failure = cmp.Or(failure, err)
	}
	if failure != nil {
		t.Folder, t.err = "", cmp.Or(t.err, failure) // what is there may be an earlier run's
	}
}

func groupBy(folders []*folder, key func(*folder) string) (groups [][]*folder) {
	byKey := map[string][]*folder{}
	for _, f := range folders {
		byKey[key(f)] = append(byKey[key(f)], f)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}

func (t *tally) note(notes ...result.Note) {
	for _, n := range notes {
		if !slices.Contains(t.notes, n) {
			t.notes = append(t.notes, n)
		}
	}
}

func (t *tally) gap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(t.gaps, gap) {
		t.gaps = append(t.gaps, gap)
	}
}

// addCases counts each case of one campaign's shards once, and how many had each cause.
func (t *tally) addCases(shards []*folder, causes map[string]int) {
	records, plans := map[int]record{}, map[string]bool{}
	name := shards[0].Name
	for _, f := range shards {
		for _, r := range f.records {
			records[r.Number] = r
		}
		if !f.Finished {
			t.gap("the shard %s of %s was stopped before its end: run it again with the same --out to go on", &f.Shard, name)
		}
		if f.plan != nil {
			t.note(f.plan.Notes...)
			if plans[digest(f.plan.Given)] = true; f.plan.Obstacle != "" {
				t.gap("%s", f.plan.Obstacle)
			}
		}
	}
	if f := shards[0]; len(shards) == 1 && f.Shard.Count > 1 {
		t.note(result.Note{Summary: fmt.Sprintf("this is only the shard %s of %s", &f.Shard, name)})
	}
	if len(plans) > 1 {
		t.note(result.Note{Summary: fmt.Sprintf("the shards of %s had different openings or corpora, so they may have run some cases twice and others not at all", name)})
	}
	// Each operator needs evidence of its own.
	own := result.NewSummary()
	for _, number := range slices.Sorted(maps.Keys(records)) {
		r := records[number]
		t.Add(r.result())
		own.Add(r.result())
		causes[r.Cause]++
	}
	if own.Shortfall != "" {
		t.gap("%s: %s", name, own.Shortfall)
	} else if len(records) == 0 && len(t.gaps) == 0 {
		t.gap("no case of %s has run", name)
	}
}

// addFindings keeps the smallest finding of each cause.
func (t *tally) addFindings(folders []*folder, counts map[string]int) {
	// Counted shards go by the case before shrinking, as one unsharded run does.
	size := func(f *finding) rank { return f.Origin }
	if slices.ContainsFunc(folders, func(f *folder) bool { return f.Cases == 0 }) {
		size = (*finding).rank
	}
	best, from, aliases := map[string]*finding{}, map[string]*folder{}, map[string][]string{}
	for _, f := range folders {
		for cause, found := range f.findings {
			if best[cause] == nil || size(found).less(size(best[cause])) {
				best[cause], from[cause] = found, f
			}
			aliases[cause] = append(aliases[cause], found.Aliases...)
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(best)) {
		entry := t.entry(best[cause], from[cause])
		for _, alias := range slices.Compact(slices.Sorted(slices.Values(append(aliases[cause], cause)))) {
			entry.Cases += counts[alias]
		}
		if entry.Cases = max(entry.Cases, 1); t.known.has(from[cause].Name, best[cause]) {
			t.Known = append(t.Known, entry)
		} else {
			t.Findings = append(t.Findings, entry)
		}
	}
}

// hidesAll reports whether there is an old finding, and no case passed.
func hidesAll(folders []*folder) (hides bool) {
	for _, f := range folders {
		if slices.ContainsFunc(f.records, func(r record) bool { return r.Verdict == result.Pass }) {
			return false
		}
		for _, found := range f.findings {
			hides = hides || found.Old
		}
	}
	return hides
}

func (t *tally) entry(found *finding, from *folder) *report.Entry {
	e := &report.Entry{
		Finding: found.whole(), ID: found.id(from.Name), Operator: from.Name, Replayed: true, Minimal: found.Minimal,
		Envtest: cmp.Or(found.Envtest, "not tried"), Timeline: found.Timeline, Source: found.Source,
	}
	e.File = filepath.Join(cmp.Or(t.home, from.dir), findingsFolder, e.ID+".yaml")
	data, err := found.yaml()
	if e.YAML = string(data); err == nil && t.home != "" {
		err = output.WriteFile(e.File, data)
	}
	replay := slices.Concat(from.Replay, found.SecretsFrom)
	if e.Reproduce = ReplayFile(replay, e.File); err != nil {
		e.File, e.Reproduce, t.err = "", ReplayInline(replay, found.Scenario), cmp.Or(t.err, err)
	}
	return e
}

func (t *tally) addCoverage(folders []*folder) {
	var leaves []string
	reached, judged := newReach(nil), map[string]bool{}
	for _, f := range folders {
		if f.plan != nil {
			leaves = append(leaves, f.plan.Leaves...)
		}
		for _, r := range f.records {
			reached.add(&r)
			maps.Copy(judged, r.Effects)
		}
	}
	leaves = slices.Compact(slices.Sorted(slices.Values(leaves)))
	c := report.Coverage{Operator: folders[0].Name, Fields: len(leaves), Edited: len(reached.fields), Sequences: len(reached.sequences), Leaves: leaves, Reached: reached.fields}
	c.SetJudged(maps.Keys(judged))
	c.SetProfile(profileOf(folders))
	t.Coverage = append(t.Coverage, c)
}

// profileOf merges the folders that counted the statements of one build: the last that counted any.
func profileOf(folders []*folder) coverage.Profile {
	p := coverage.Profile{Ran: map[int]bool{}}
	for _, f := range slices.Backward(folders) {
		if f.plan == nil || p.Blocks != nil && !slices.Equal(p.Blocks, f.plan.Blocks) {
			continue
		}
		p.Blocks = f.plan.Blocks
		for _, r := range f.records {
			for _, block := range r.Blocks {
				p.Ran[block] = true
			}
		}
	}
	return p
}

// ReplayFile is the shell line that gives a file to the command replay.
func ReplayFile(replay []string, file string) string {
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	return report.Command(append(slices.Clip(replay), file)...)
}

// ReplayInline is a shell line that carries the scenario itself, for when no file can be written.
func ReplayInline(replay []string, c scenarios.Scenario) string {
	inline, _ := json.Marshal(c) // plain data always encodes
	return report.Command("printf", "%s", string(inline)) + " | " + report.Command(append(slices.Clip(replay), "-")...)
}
