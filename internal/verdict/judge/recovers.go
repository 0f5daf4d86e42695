package judge

import (
	"slices"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

func (t *trial) checkHealed(s *state) {
	if s.Tampered {
		t.checkLikeCalm(s)
	}
}

func (t *trial) checkRecovered(s *state) {
	if !s.Tampered {
		t.checkLikeCalm(s)
	}
}

// checkLikeCalm fails unless s is like the calm run after the same steps.
func (t *trial) checkLikeCalm(s *state) {
	if !s.sound {
		return
	}
	f, about := t.departureFromCalm(s)
	if f != nil && t.blames(s, t.checking, true) {
		t.fail(s, explain.AfterFaults(s.Snapshot, f, about))
	}
}

func (t *trial) departureFromCalm(s *state) (_ *result.Finding, about *view.Child) {
	calm := s.twin
	if !s.Orphaned {
		// Where the run without faults is itself unlike a new creation, it is the better guide.
		for odd := range t.imbalances(t.checking, s, &reference{Snapshot: calm.Snapshot, creation: s.reference.creation}) {
			return explain.Imbalance(s.Snapshot, odd, explain.Calm), odd.Child
		}
		for _, child := range slices.Concat(s.Pods, s.Others) {
			if m, found := t.keptFromFaults(s, child); found {
				m = t.atItsSource(s, m)
				return explain.Kept(s.Snapshot, m), m.Live
			}
		}
		if f := t.jobLostToFaults(s); f != nil {
			return f, nil
		}
		claim, larger := smallerClaim(s.View, calm.View)
		if wanted, _ := smallerClaim(s.View, s.reference.View); claim != nil && wanted != nil && !t.excused(t.checking, claim, view.SizePath) {
			return explain.SmallClaim(claim, larger), claim
		}
	}
	if why := t.unhealthy(s.Snapshot); why != "" && t.unhealthy(calm.Snapshot) == "" {
		return explain.Unhealthy(s.Snapshot, why, explain.Calm), nil
	}
	return nil, nil
}

// atItsSource blames a workload for another writer's edit that its Pod merely follows, so that one bug has one finding.
func (t *trial) atItsSource(s *state, m view.Mismatch) view.Mismatch {
	if workload := m.Live.Workload; workload != nil && s.Tampered {
		if above, found := t.keptFromFaults(s, workload); found && !fieldpath.Differ(above.New, m.New) {
			return above
		}
	}
	return m
}

// jobLostToFaults describes a Job that both a creation and the calm run make, and that s never got.
func (t *trial) jobLostToFaults(s *state) *result.Finding {
	for _, wanted := range s.reference.JobsSoFar() {
		inCalm, _ := t.missedInJobs(s.twin, wanted)
		m, missed := t.missedInJobs(s, wanted)
		switch {
		case len(s.twin.JobsSoFar()) == 0 || inCalm.Live != nil || t.excused(t.checking, wanted, m.Path):
		case len(s.JobsSoFar()) == 0:
			return explain.Imbalance(s.Snapshot, view.Imbalance{Child: wanted, Want: 1}, explain.Calm)
		case missed && m.Live != nil:
			return explain.StaleJob(s.Snapshot, m)
		}
	}
	return nil
}

// keptFromFaults finds a value in child that neither the calm run nor a creation has.
func (t *trial) keptFromFaults(s *state, child *view.Child) (view.Mismatch, bool) {
	twin, fromCalm := view.Closest(namesakes(child, s.View, s.twin.View), child)
	if len(fromCalm) == 0 || t.kept[child.Slot] {
		return view.Mismatch{}, false
	}
	for _, m := range t.mismatches(t.checking, s, s.reference, child) {
		writer := s.LastWriter(child, m.Path)
		foreign := writer == trace.Intruder || writer == trace.User
		// Where history shapes a value, only one that another writer left is known to be wrong.
		if fieldpath.Differ(twin.At(m.Path), m.Old) && (!foreign || !fieldpath.Differ(twin.At(m.Path), m.New)) {
			continue
		}
		inTemplate, _ := m.Path.Get(child.Template())
		switch {
		case foreign && m.Old == nil:
			// Another writer's own key is not the operator's to remove.
		case child.Kind == "Pod" && t.isBehind(s, child):
		case foreign && child.Kind == "Pod" && fieldpath.Differ(inTemplate, m.New) &&
			t.asks(s, suite.EditedPod, "another writer's change to %s of %s stays, as it would under a ReplicaSet", m.Path.General(), child):
		case foreign || m.New == nil || s.Gives(m.Old) || isStale(s, m):
			return m, true
		default:
			t.use(s, result.History)
		}
	}
	return view.Mismatch{}, false
}

// hasSamePath reports whether s's span should have gone as the calm one did, but for faults of the API, of caches and of the process.
func hasSamePath(s *state) bool {
	return s.sound && !s.Interrupted && !s.Tampered && s.twin.Step == s.Step && (s.before == nil || s.before.sound) &&
		!s.HasFault(append(fault.Disruptions(), fault.Unready, fault.ImagePull)...)
}

// checkNothingDestroyed fails if a fault made the operator delete a child more often than it does without.
func (t *trial) checkNothingDestroyed(s *state) {
	if !hasSamePath(s) {
		return
	}
	for _, child := range s.All() {
		got := s.OperatorsDeletions(child.Object)
		if child.Named() && len(got) > len(s.twin.OperatorsDeletions(child.Object)) && !t.excused(suite.Recovers, child, nil) {
			// A cache from before an edit cannot be told from a revert.
			if s.RestartedOntoOlderSpec() {
				t.use(s, result.StaleCache)
			} else {
				t.fail(s, explain.Destroyed(s.Snapshot, child.Object, got[len(got)-1]))
			}
			return
		}
	}
}

// checkNothingMadeTwice fails if a fault made the operator create more Pods or Jobs than it does without, even if it deleted them again.
func (t *trial) checkNothingMadeTwice(s *state) {
	if !hasSamePath(s) {
		return
	}
	for _, kind := range []string{"Pod", "Job"} {
		got, calm := creations(s, kind), creations(s.twin, kind)
		// A request whose answer was lost has to be made again.
		answered := slices.DeleteFunc(slices.Clone(got), func(e *trace.Entry) bool { return e.Injected })
		switch {
		case len(answered) <= len(calm) || t.Excused(suite.Recovers, kind, got[0].Changes[0].GetName(), nil):
		case s.HasFault(fault.StaleRestart):
			t.use(s, result.StaleCache) // a new process cannot know what its cache lacks, and neither can Kubernetes' own controllers
		default:
			t.fail(s, explain.MadeTooMany(s.Snapshot, kind, got, len(calm)))
		}
	}
}

func creations(s *state, kind string) (requests []*trace.Entry) {
	for e, c := range s.OperatorsChanges() {
		if c.Type == watch.Added && c.GetObjectKind().GroupVersionKind().Kind == kind {
			requests = append(requests, e)
		}
	}
	return requests
}
