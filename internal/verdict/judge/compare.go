package judge

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

var replicasPath = fieldpath.MustParse("spec.replicas")

// mismatches compares a live child with its counterpart in r, leaving out what the
// settings excuse, what varies between any two creations, and what the server keeps.
func (t *trial) mismatches(property suite.Property, s *state, r *reference, live *view.Child) (found []view.Mismatch) {
	wanted, differences := t.counterpart(r, live)
	for _, d := range differences {
		switch m := (view.Mismatch{Difference: d, Live: live, Wanted: wanted}); {
		case t.excused(property, live, d.Path):
			t.use(s, result.BySettings)
		case isHarmlessOrder(m), s.unscaled[live.Slot] && replicasPath.Covers(d.Path):
		case isImmutable(m):
			t.use(s, result.Immutable)
		case isStickyPolicy(r, m):
			t.use(s, result.StickyDefault)
		case isStickyAccount(r, m):
			t.use(s, result.StickyDefault)
			t.note(suite.Fresh, s, "a template keeps a serviceAccountName that was removed: Kubernetes restores it from serviceAccount, "+
				`so name the account "default" or clear both`)
		case t.varies(r, wanted, d.Path):
			t.use(s, result.Random)
		default:
			found = append(found, m)
		}
	}
	return found
}

// excused reports whether the settings excuse path in c. An excuse for a whole workload covers its Pods.
func (t *trial) excused(property suite.Property, c *view.Child, path fieldpath.Path) bool {
	return t.Excused(property, c.Kind, c.GetName(), path) || c.Workload != nil && t.Excused(property, c.Workload.Kind, c.Workload.GetName(), nil)
}

// isHarmlessOrder recognises the same things in another order outside Pods and
// their templates, such as a Service's ports taken from a map. It rolls nothing.
func isHarmlessOrder(m view.Mismatch) bool {
	_, shuffled := evidence.ShuffleAround(m.Difference, m.Wanted.Content, m.Live.Content)
	return shuffled && !m.InPod()
}

// retained are the kinds that hold data, or others' objects, so that leaving them is no fault.
var retained = []string{"PersistentVolumeClaim", "PersistentVolume", "Namespace"}

// imbalances yields each family of which s has more or fewer children than both creations of r. Pods come last.
func (t *trial) imbalances(property suite.Property, s *state, r *reference) iter.Seq[view.Imbalance] {
	return func(yield func(view.Imbalance) bool) {
		have, want := t.families(property, s, s.View), t.families(property, s, r.View)
		names := slices.Concat(slices.Sorted(maps.Keys(have)), slices.Sorted(maps.Keys(want)))
		done := map[string]bool{}
		for _, ofPods := range []bool{false, true} {
			for _, family := range names {
				if len(have[family]) == len(want[family]) || strings.HasPrefix(family, "Pod ") != ofPods {
					continue
				}
				again := t.families(property, s, t.again(r, 1).View)
				live, wanted, key := have[family], want[family], family
				count := len(again[family])
				if kind := slices.Concat(live, wanted)[0].Kind; len(wanted) == 0 || count == 0 {
					// Names that are random without generateName fall into new families in each run, and are counted together.
					if random := unshared(kind, want, want, again); len(random) > 0 {
						live, wanted, key, count = unshared(kind, have, want, again), random, kind, len(unshared(kind, again, want, again))
					}
				}
				if done[key] || len(live) == len(wanted) {
					continue
				}
				if done[key] = true; count != len(wanted) {
					t.use(s, result.Random)
				} else if odd := oddOne(live, wanted); !t.mayStay(odd) && !yield(odd) {
					return
				}
			}
		}
	}
}

func (t *trial) families(property suite.Property, s *state, v *view.View) map[string][]*view.Child {
	all := map[string][]*view.Child{}
	for _, c := range v.All() {
		if !t.excused(property, c, nil) && !slices.Contains(retained, c.Kind) && (c.Workload == nil || !s.unscaled[c.Workload.Slot]) {
			all[c.Family()] = append(all[c.Family()], c)
		}
	}
	return all
}

// unshared returns the children of a kind that are in no family that both creations have.
func unshared(kind string, of, first, second map[string][]*view.Child) (children []*view.Child) {
	for _, family := range slices.Sorted(maps.Keys(of)) {
		if of[family][0].Kind == kind && (len(first[family]) == 0 || len(second[family]) == 0) {
			children = append(children, of[family]...)
		}
	}
	return children
}

func oddOne(live, wanted []*view.Child) view.Imbalance {
	more, fewer := live, wanted
	if len(live) < len(wanted) {
		more, fewer = wanted, live
	}
	odd := more[len(more)-1]
	if i := slices.IndexFunc(more, func(c *view.Child) bool {
		return !slices.ContainsFunc(fewer, func(other *view.Child) bool { return other.Slot == c.Slot })
	}); i >= 0 {
		odd = more[i]
	}
	return view.Imbalance{Child: odd, Have: len(live), Want: len(wanted)}
}

// mayStay reports whether odd has outlived a deletion by leave of a question.
func (t *trial) mayStay(odd view.Imbalance) bool {
	return odd.Extra() && (t.kept[odd.Slot] || odd.Workload != nil && t.kept[odd.Workload.Slot])
}
