package judge

import (
	"maps"
	"slices"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/properties/suite"
)

// mismatch is a place at which a live child differs from the one that it should
// be like. Old is that one's value, and New the live one.
type mismatch struct {
	fieldpath.Difference
	live, wanted *view.Child
}

// mismatches compares a live child with its reference, leaving out what is
// excused, what varies between any two creations, and sticky defaults.
func (t *trial) mismatches(property suite.Property, r *reference, live *view.Child) (found []mismatch) {
	wanted, differences := r.Closest(live)
	for _, d := range differences {
		switch m := (mismatch{d, live, wanted}); {
		case t.Excused(property, live.Kind, d.Path), isStickyPolicy(r, m), isHarmlessOrder(wanted, live, d):
		case isStickyAccount(r, m):
			t.note(suite.Fresh, r.Step, "a template keeps a serviceAccountName that was removed: Kubernetes restores it from serviceAccount, so name the account \"default\" or clear both")
		case !t.varies(r, wanted, d.Path):
			found = append(found, m)
		}
	}
	return found
}

// isHarmlessOrder recognises the same things in another order outside Pods and
// their templates, such as a Service's ports taken from a map. It rolls nothing.
func isHarmlessOrder(wanted, live *view.Child, d fieldpath.Difference) bool {
	if live.Kind == "Pod" || templatePath.Covers(d.Path) {
		return false
	}
	_, found := shuffleAround(d, wanted.Content, live.Content)
	return found
}

// imbalance finds a family of which live has more or fewer children than both
// creations of the reference. It returns one of the odd ones: live's if it has more.
func (t *trial) imbalance(property suite.Property, r *reference, live *view.View, pick func(*view.View) []*view.Child) (odd *view.Child, extra bool) {
	families := func(v *view.View) map[string][]*view.Child {
		all := map[string][]*view.Child{}
		for _, c := range pick(v) {
			if !t.Excused(property, c.Kind, nil) && !slices.Contains(retained, c.Kind) {
				all[c.Family()] = append(all[c.Family()], c)
			}
		}
		return all
	}
	have, want := families(live), families(r.View)
	for _, family := range slices.Concat(slices.Sorted(maps.Keys(have)), slices.Sorted(maps.Keys(want))) {
		if len(have[family]) == len(want[family]) {
			continue
		}
		// Names that are random without generateName fall into new families in each run.
		again := families(t.second(r).View)
		if len(again[family]) != len(want[family]) || len(want[family]) == 0 && hasRandomNames(have[family][0].Kind, want, again) {
			continue
		}
		more, other := have[family], r.View
		if extra = len(have[family]) > len(want[family]); !extra {
			more, other = want[family], live
		}
		odd = more[len(more)-1]
		if i := slices.IndexFunc(more, func(c *view.Child) bool { return len(other.InSlot(c.Slot)) == 0 }); i >= 0 {
			odd = more[i]
		}
		return odd, extra
	}
	return nil, false
}

// retained are the kinds that hold data, or others' objects, so that leaving them is no fault.
var retained = []string{"PersistentVolumeClaim", "PersistentVolume", "Namespace"}

func hasRandomNames(kind string, first, second map[string][]*view.Child) bool {
	for family, children := range first {
		if children[0].Kind == kind && len(second[family]) == 0 {
			return true
		}
	}
	return false
}

func pods(v *view.View) []*view.Child   { return v.Pods }
func others(v *view.View) []*view.Child { return v.Others }

func differ(a, b any) bool { return len(fieldpath.Diff(a, b)) > 0 }
