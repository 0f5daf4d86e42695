package judge

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
)

// use counts an excuse, once for each state.
func (t *trial) use(s *state, e result.Excuse) {
	if !slices.Contains(s.used, e) {
		s.used = append(s.used, e)
		t.out.Excused[e]++
	}
}

func (t *trial) countRejections(run *play.Recording) {
	for _, r := range run.Rejected {
		if !r.ByWebhook {
			t.out.Counts.Rejected++
			continue
		}
		t.out.Counts.Edits++
		t.out.Excused[result.Refused]++
		t.out.Refusals = append(t.out.Refusals, fmt.Sprintf("step %d was refused: %v", r.Step+1, r.Err))
	}
}

// countEdit counts the edit that led to s, and notes what it did.
func (t *trial) countEdit(s *state) {
	edits := s.Edits()
	if len(edits) == 0 && (!s.Interrupted || s.Writes < 2) {
		return
	}
	if t.out.Counts.Edits++; s.excuse != "" && !t.statesExpectations() {
		return
	}
	t.out.Counts.EditsJudged++
	reached := hadEffect(s)
	if reached {
		t.out.Counts.EditsReached++
	}
	if s.excuse != "" || !t.applies(suite.IgnoredField, s) || !reached && (!s.before.isSound() || slices.Contains(t.options.Rewordings, s.Step)) {
		return
	}
	for _, e := range edits {
		if field := explain.Field(e.Path); t.IsCustom(e.Object) && e.Path[0].Key == "spec" {
			t.out.Effects[field] = t.out.Effects[field] || reached
		}
	}
}

func (s *state) isSound() bool { return s != nil && s.sound }

// hadEffect reports whether the operator changed more in s's span than digests and the resources themselves.
func hadEffect(s *state) bool {
	if s.before != nil && slices.ContainsFunc(s.before.Pods, func(pod *view.Child) bool { return !s.Has(pod) }) {
		return true
	}
	for _, c := range s.OperatorsChanges() {
		if s.Input(c.Object) != nil || c.Resource.Resource == "controllerrevisions" {
			continue
		}
		now, was := c.Object, c.Object
		if was.Object = c.Old; c.Type != watch.Modified || evidence.BeginsDeletion(c) || fieldpath.Differ(view.NewChild(was).Content, view.NewChild(now).Content) {
			return true
		}
	}
	return false
}

// statesExpectations reports whether the scenario says what should happen. Had it not, the trial would have failed.
func (t *trial) statesExpectations() bool {
	return !slices.Contains(t.Off, suite.Expect) && slices.ContainsFunc(t.runs.Scenario.Steps, func(step scenarios.Step) bool { return step.Expect != nil })
}

func (t *trial) noteUnfired(run *play.Recording) {
	for _, step := range evidence.UnfiredFaults(run) {
		t.out.Excused[result.UnfiredFault]++
		summary := fmt.Sprintf("step %d never took effect, since nothing matched it (%s)", step+1, explain.Fault(*run.Scenario.Steps[step].Fault))
		t.out.Notes = append(t.out.Notes, result.Note{Summary: summary})
	}
}

// hasEvidence reports whether the trial has shown anything about the operator.
func (t *trial) hasEvidence() bool {
	if t.out.Counts.Edits > 0 {
		return t.out.Counts.EditsJudged > 0 || t.statesExpectations()
	}
	return t.statesExpectations() || slices.ContainsFunc(t.calm, func(s *state) bool { return s.excuse == "" && len(s.Custom) > 0 })
}

func (t *trial) conclude() result.Result {
	r := &t.out
	switch {
	case r.Finding != nil:
		r.Verdict, r.Counts.Judged = result.Fail, 1
		// They are of the run without faults, which a failure under faults must not be taken for.
		if r.Finding.Rulings == nil && !t.underFaults {
			r.Finding.Rulings = slices.DeleteFunc(slices.Clone(r.Rulings), func(r result.Ruling) bool { return len(r.Pods) == 0 })
		}
	case r.Reason != "":
		r.Verdict, r.Counts.Inconclusive = result.Inconclusive, 1
	case t.hasEvidence():
		r.Verdict, r.Counts.Judged = result.Pass, 1
	case r.Excused[result.Refused] > 0:
		r.Verdict, r.Counts.Refused = result.Pass, 1
	default:
		r.Verdict, r.Counts.Excused = result.Pass, 1
	}
	for _, ruling := range r.Rulings {
		r.Counts.Add(result.Counts{MustRoll: ruling.Count(result.MustRoll), MustStay: ruling.Count(result.MustStay), MayRoll: ruling.Count(result.MayRoll)})
	}
	return *r
}
