package search

import (
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/cases/dice"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
)

// maxBehind is how many changes a cache from the past may miss.
const maxBehind = 10

// throttledTries is how often client-go sends a request before its caller sees a 429.
const throttledTries = 11

func (d *draft) addFaults() {
	if at := d.someWrite(); at+1 < len(d.steps) && d.steps[at].Apply != nil && d.steps[at+1].edit != nil && dice.Chance(d.t, "interrupt a step", 20) {
		d.steps[at].Wait = new(duration(pick(d, "wait", 10*time.Millisecond, time.Second, 3*time.Second, 13*time.Second)))
	}
	for _, percent := range []int{55, 35} {
		if !dice.Chance(d.t, "fault", percent) {
			return
		}
		f := d.fault()
		switch {
		case !play.Waits(*f):
			d.insert(d.afterSomeWrite(), scenarios.Step{Fault: f})
		case dice.Chance(d.t, "fault at creation", 35):
			// Creation makes the most writes, so it has the most to go wrong.
			d.insert(slices.IndexFunc(d.steps, func(s step) bool { return d.IsCustom(s.Apply) }), scenarios.Step{Fault: f})
		default:
			d.insert(d.someWrite(), scenarios.Step{Fault: f})
		}
	}
}

func (d *draft) fault() *fault.Fault {
	const maxSkip = 12
	kind := pick(d, "kind of fault", append(d.faultKinds(), fault.APIError, fault.APIError, fault.Lag, fault.Lag, fault.Drift, fault.Remove)...)
	f := &fault.Fault{Kind: kind}
	switch kind {
	case fault.APIError:
		f.Error, f.Verb, f.Resource = pick(d, "error", fault.Errors()...), pick(d, "verb", "", "write"), d.resource(d.Requested)
		switch {
		case f.Error == fault.Conflict:
			f.Skip, f.Count = dice.Below(d.t, "skip", maxSkip/3), 1+dice.Below(d.t, "count", 6)
		case dice.Chance(d.t, "outage", 55):
			f.For = duration(pick(d, "duration", 30*time.Second, 10*time.Minute, 20*time.Minute))
		case f.Error == fault.TooManyRequests:
			f.Skip, f.Count = dice.Below(d.t, "skip", maxSkip/3), throttledTries*(1+dice.Below(d.t, "count", 3))
		default:
			f.Skip, f.Count, f.Applied = dice.Below(d.t, "skip", maxSkip/3), 1+dice.Below(d.t, "count", 3), f.Verb == "write" && dice.Chance(d.t, "applied", 50)
		}
	case fault.ApplicationError:
		if f.Error = pick(d, "error", "", fault.Timeout, fault.Internal); dice.Chance(d.t, "outage", 30) {
			f.For = duration(pick(d, "duration", 30*time.Second, 10*time.Minute))
		} else {
			f.Skip, f.Count, f.Applied = dice.Below(d.t, "skip", len(d.Calls)), 1+dice.Below(d.t, "count", 3), dice.Chance(d.t, "applied", 50)
		}
	case fault.ContainerCrash:
		f.Skip, f.Count = dice.Below(d.t, "skip", maxSkip), 1+dice.Below(d.t, "count", 4)
	case fault.Crash, fault.Evict, fault.NodePressure, fault.Drain, fault.Drift, fault.Annotate, fault.Remove:
		f.Skip = dice.Below(d.t, "skip", maxSkip)
	case fault.Lag:
		f.Resource, f.For = d.resource(d.Watched), duration(pick(d, "duration", 20*time.Millisecond, 2*time.Second, 30*time.Second))
	case fault.StaleRestart:
		return staleRestart(d.resource(d.Watched), 1+dice.Below(d.t, "changes missed", maxBehind))
	case fault.BrokenWatch:
		f.Resource, f.For = d.resource(d.Watched), duration(pick(d, "duration", 5*time.Second, 2*time.Minute))
	case fault.Unready, fault.ImagePull:
		f.For = duration(pick(d, "duration", time.Minute, 15*time.Minute))
	case fault.Random:
		f.Count = 1 + dice.Below(d.t, "count", 5)
	}
	return f
}

func staleRestart(resource string, behind int) *fault.Fault {
	return &fault.Fault{Kind: fault.StaleRestart, Resource: resource, Count: behind, For: duration(20 * time.Second)}
}

// revisitThePast restarts onto ever older caches of a custom resource that was
// deleted and created again. Only one or two of them show it being deleted.
func (d *draft) revisitThePast() {
	for behind := 1; behind <= maxBehind; behind++ {
		d.insert(len(d.steps), scenarios.Step{Fault: staleRestart(d.ownResource(), behind)})
	}
}

func (d *draft) ownResource() string {
	sample := d.Objects[slices.IndexFunc(d.Objects, d.IsCustom)]
	for _, crd := range d.CRDs {
		if crd.Spec.Names.Kind == sample.GetKind() {
			return crd.Spec.Names.Plural
		}
	}
	return ""
}

// resource draws all resources, the custom resource's own, or one of those that the baseline used.
func (d *draft) resource(used []string) string {
	switch share := dice.Below(d.t, "scope", 10); {
	case share < 2 || len(used) == 0:
		return ""
	case share < 5:
		return d.ownResource()
	}
	resource, _, _ := strings.Cut(pick(d, "resource", used...), "/")
	return resource
}
