package search

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
)

// Lead is statements of the operator that a step ran, and that no earlier case had.
type Lead struct {
	Blocks []int `json:"blocks"`
	// Edited is the resource after the step, if there is something to go on from. Before is nil if the step created it.
	Edited *unstructured.Unstructured `json:"edited,omitempty"`
	Before *unstructured.Unstructured `json:"before,omitempty"`
}

// Leads returns those of a case, less what this process has seen. That leaves all that is new, provided that its cases come in order.
func (s *Search) Leads(r result.Result) (leads []Lead) {
	if s.reached == nil {
		s.reached = map[int]bool{}
	}
	for _, step := range slices.Sorted(maps.Keys(r.Blocks)) {
		lead := Lead{Blocks: takeNew(r.Blocks[step], s.reached)}
		if len(lead.Blocks) == 0 {
			continue
		}
		if now := r.Steps[step].Apply; s.IsCustom(now) && r.Verdict != result.Inconclusive {
			for _, earlier := range r.Steps[:step] {
				if earlier.Apply != nil && play.Same(earlier.Apply, now) {
					lead.Before = earlier.Apply
				}
			}
			// What was refused, or broke a property, leads nowhere.
			if (lead.Before == nil || r.Compared(step)) && len(r.Rulings) > 0 && (r.Finding == nil || r.Rulings[len(r.Rulings)-1].Step > step) {
				lead.Edited = now
			} else {
				lead.Before = nil
			}
		}
		leads = append(leads, lead)
	}
	return leads
}

func takeNew(blocks []int, reached map[int]bool) (fresh []int) {
	for _, block := range blocks {
		if !reached[block] {
			reached[block], fresh = true, append(fresh, block)
		}
	}
	return fresh
}

// Visit is one more case from a lead. Earlier counts those before it.
type Visit struct {
	Lead
	Earlier int
}

// Guide spends some of a shard's cases on the leads of its earlier ones. It counts them from 0. What it
// chooses for a case rests on a fixed number of those before, so it is the same for any number of workers.
type Guide struct {
	told    map[int][]Lead
	read    int
	reached map[int]bool
	visits  []*Visit
}

const (
	// guidedEvery is how many cases there are for each guided one.
	guidedEvery = 3
	// leastLag is how many cases just before a guided one it does not wait for. In a long search that is a quarter of all.
	leastLag = 8
	// maxVisits bounds the cases from one lead.
	maxVisits = 6
)

// NewGuide returns a guide that knows of no case.
func NewGuide() *Guide { return &Guide{told: map[int][]Lead{}, reached: map[int]bool{}} }

// Guided reports whether a generated case is a guided one. Either way it returns how many of its sort come before it.
func Guided(generated int) (is bool, earlier int) {
	if generated < leastLag {
		return false, generated
	}
	guided := (generated - leastLag) / guidedEvery
	if (generated-leastLag)%guidedEvery == guidedEvery-1 {
		return true, guided
	}
	return false, generated - guided
}

// Tell passes on the leads of a finished case.
func (g *Guide) Tell(index int, leads []Lead) { g.told[index] = leads }

// Next chooses for a guided case, or reports that it has to wait for an earlier one. It returns nil if no lead is left. Cases must ask in order.
func (g *Guide) Next(index int) (_ *Visit, ready bool) {
	for ; g.read <= index-max(leastLag, index/4); g.read++ {
		leads, told := g.told[g.read]
		if !told {
			return nil, false
		}
		for _, lead := range leads {
			if lead.Blocks = takeNew(lead.Blocks, g.reached); len(lead.Blocks) > 0 && lead.Edited != nil {
				g.visits = append(g.visits, &Visit{Lead: lead})
			}
		}
		delete(g.told, g.read)
	}
	g.visits = slices.DeleteFunc(g.visits, func(v *Visit) bool { return v.Earlier == maxVisits })
	if len(g.visits) == 0 {
		return nil, true
	}
	// Much new code promises more behind it, but less with each visit.
	best := slices.MaxFunc(g.visits, func(a, b *Visit) int { return len(a.Blocks)<<(2*b.Earlier) - len(b.Blocks)<<(2*a.Earlier) })
	visit := *best
	best.Earlier++
	return &visit, true
}

// Follow returns the guided case with this number. Without a visit, or if that leads nowhere, it is drawn at random.
func (s *Search) Follow(seed uint64, number int, v *Visit) Case {
	number = -1 - number // apart from the others' numbers
	if v != nil {
		if c := s.visit(v).example(seed, number); len(c.Steps) > 0 {
			return c
		}
	}
	return s.Generator(-1).Example(mix(seed, number))
}

// visit edits the fields near a lead's, then tampers with the children that it brings, and then tries it among variations and faults.
func (s *Search) visit(v *Visit) move {
	return func(t *rapid.T) Case {
		around := s.generator.Around(v.Before, v.Edited)
		if around == nil {
			return Case{}
		}
		if v.Earlier == 1 {
			b := *s.baselines[around.Sample()]
			b.Objects = around.Objects()
			if o, err := s.probe(s.Creation(b.Objects)); err == nil && o.Obstacle == "" && !slices.Equal(slices.Compact(slices.Clone(o.Kinds)), slices.Compact(slices.Clone(b.Kinds))) {
				b.Outcome = o
				return s.life(&b, s.baselines)(t)
			}
		}
		if v.Earlier%2 == 0 {
			return s.chain(around.Chain)(t)
		}
		return s.compose(t, around.Case(t))
	}
}
