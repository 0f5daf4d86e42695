package generate

import (
	"cmp"
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
)

const (
	stopsPerLeg = 7
	// maxLaps is from how many samples a field is tried.
	maxLaps = 3
)

// stop is one edit that some chain is certain to try.
type stop struct {
	// field is what it touches. It is nil for an edit to the shape of a list.
	field *node
	move  func(*step) string
	// distance is how many of its parents the sample lacks.
	distance int
}

// origin is a resource of a sample.
type origin struct {
	sample   *sample
	resource int
}

// leg is the stops of one chain.
type leg struct {
	origin
	stops []stop
}

// planTour visits each of the operator's own fields, and each that people often edit in a Pod, the closest to
// the samples first. Each lap starts a field from another of the samples that are closest to it, those with the fewest Pods to roll first.
func (g *Generator) planTour() (tour []leg) {
	var origins []origin
	for _, s := range g.samples {
		for i := range s.resources {
			origins = append(origins, origin{s, i})
		}
	}
	slices.SortStableFunc(origins, func(a, b origin) int { return a.sample.learned.pods - b.sample.learned.pods })
	for lap := range min(len(g.samples), maxLaps) {
		stops := map[origin][]stop{}
		for _, o := range origins {
			stops[o] = o.sample.resources[o.resource].ownStops()
		}
		for _, k := range g.kinds {
			for _, n := range k.walked() {
				closest := closestTo(n, origins)
				o := closest[lap%len(closest)]
				stops[o] = append(stops[o], stop{n, touching(n), o.distance(n)})
			}
		}
		var legs []leg
		for _, o := range origins {
			slices.SortStableFunc(stops[o], func(a, b stop) int { return a.distance - b.distance })
			for some := range slices.Chunk(stops[o], stopsPerLeg) {
				legs = append(legs, leg{o, some})
			}
		}
		slices.SortStableFunc(legs, func(a, b leg) int { return cmp.Compare(a.stops[0].distance, b.stops[0].distance) })
		tour = append(tour, legs...)
	}
	if len(tour) == 0 {
		return []leg{{origin: origins[0]}}
	}
	return tour
}

func (o origin) distance(n *node) int { return o.sample.resources[o.resource].distance(n) }

func closestTo(n *node, origins []origin) []origin {
	origins = slices.DeleteFunc(slices.Clone(origins), func(o origin) bool { return o.sample.resources[o.resource].kind.root != n.root() })
	least := slices.MinFunc(origins, func(a, b origin) int { return a.distance(n) - b.distance(n) }).distance(n)
	return slices.DeleteFunc(origins, func(o origin) bool { return o.distance(n) > least })
}

// ownStops are for every sample, and come first: its sizes and labels, and the order and length of its lists.
func (r resource) ownStops() (stops []stop) {
	const first = -1
	r.kind.root.each(func(n *node) {
		if (n.replicas || n.path.String() == "metadata.labels") && n.rarest() == ordinary && r.distance(n) == 0 {
			stops = append(stops, stop{n, touching(n), first})
		}
	})
	r.kind.root.walk(r.doc, nil, func(n *node, v any, at fieldpath.Path) {
		if n.shape != listShape || n.rarest() != ordinary {
			return
		}
		if n.isReorderable(v, at) {
			stops = append(stops, stop{nil, func(s *step) string { return s.swapIn(place{n, at}) }, first})
		}
		if n.elem.shape == objectShape && n.elem.core == "" {
			stops = append(stops, stop{nil, func(s *step) string { return s.appendTo(n, at) }, first})
		}
	})
	return stops
}
