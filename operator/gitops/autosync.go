package gitops

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	selfHealDelay = 5 * time.Second
	// A failed operation is followed by a new one after the policy's next wait, kept within these.
	shortestReopen = 10 * time.Second
	longestReopen  = 3 * time.Minute

	// The record of an operation keeps these in its info, since syncResult has no place for them.
	settingsInfo = "settingsDigest"
	rejectedInfo = "rejectedDigest"
)

// decision is what the sync policy makes of a comparison.
type decision struct {
	// start is the operation to begin now, if any.
	start *v1alpha1.Operation
	// wait, unless zero, is when to decide again.
	wait      time.Duration
	syncError string
	refusal   *refusal
}

func (r *reconciler) decide(app *v1alpha1.Application, c *comparison, now time.Time) decision {
	automated, differing, last := policyOf(app.Spec).Automated, c.differing(), app.Status.OperationState
	if c.refusal != nil || app.Operation != nil || len(differing) == 0 {
		return decision{refusal: c.refusal}
	}
	attempted := r.attempted(app, c)
	if attempted && infoOf(last, rejectedInfo) == differenceDigest(c) {
		return decision{refusal: &refusal{v1alpha1.InvalidSpecError, last.Message}}
	}
	onlyLeftovers := allLeftovers(differing)
	if automated == nil || onlyLeftovers && !automated.Prune {
		return decision{}
	}
	if r.defects[failedSyncLatch] && sameOrigin(last, c) && last.Phase != v1alpha1.PhaseSucceeded {
		return decision{syncError: failedAttempt(last)}
	}

	sync := &v1alpha1.SyncOperation{
		Origin:      v1alpha1.Origin{Revision: c.origin.Revision, Revisions: c.origin.Revisions},
		Prune:       automated.Prune,
		SyncOptions: policyOf(app.Spec).SyncOptions,
	}
	switch {
	case attempted && last.Phase == v1alpha1.PhaseSucceeded:
		// A leftover that the cache showed too late for the sync is pruned even without selfHeal.
		if !automated.SelfHeal && !onlyLeftovers {
			return decision{}
		}
		if wait := remaining(selfHealDelay, last.FinishedAt, now); wait > 0 {
			return decision{wait: wait}
		}
		for _, res := range differing {
			sync.Resources = append(sync.Resources, res.ref)
		}
	case attempted:
		policy, _ := parseBackoff(retryOf(app.Spec).Backoff) // The comparison has validated it.
		pause := min(max(policy.before(last.RetryCount+1), shortestReopen), longestReopen)
		if wait := remaining(pause, last.FinishedAt, now); wait > 0 {
			return decision{wait: wait, syncError: failedAttempt(last)}
		}
	}
	if !automated.AllowEmpty && allLeftovers(c.resources) {
		return decision{syncError: "The sync would prune every resource; set allowEmpty to permit that"}
	}
	return decision{start: &v1alpha1.Operation{Sync: sync, InitiatedBy: v1alpha1.Initiator{Automated: true}, Retry: retryOf(app.Spec)}}
}

func allLeftovers(resources []resource) bool {
	return !slices.ContainsFunc(resources, func(res resource) bool { return !res.leftover() })
}

// attempted reports whether the latest operation set out to reach what the Application asks for now.
func (r *reconciler) attempted(app *v1alpha1.Application, c *comparison) bool {
	last := app.Status.OperationState
	return sameOrigin(last, c) && infoOf(last, settingsInfo) == r.settingsDigest(app, c)
}

func sameOrigin(last *v1alpha1.OperationState, c *comparison) bool {
	return last != nil && last.SyncResult != nil && digest(last.SyncResult.Origin) == digest(c.origin)
}

// settingsDigest covers what decides the outcome of a sync, apart from its source and revision.
func (r *reconciler) settingsDigest(app *v1alpha1.Application, c *comparison) string {
	settings := []any{app.Spec.SyncPolicy, app.Spec.IgnoreDifferences, c.standIns}
	if !r.defects[destinationIgnored] {
		settings = append(settings, app.Spec.Destination)
	}
	return digest(settings...)
}

// differenceDigest identifies the objects that a sync has to write. A rejection holds only for
// those: deleting an object whose immutable field is in the way earns a new attempt.
func differenceDigest(c *comparison) string {
	var objects []any
	for _, res := range c.differing() {
		objects = append(objects, res.ref)
		if res.live != nil {
			objects = append(objects, res.live.GetUID())
		}
	}
	return digest(objects...)
}

func infoOf(state *v1alpha1.OperationState, name string) string {
	for _, info := range state.Operation.Info {
		if info.Name == name {
			return info.Value
		}
	}
	return ""
}

func setInfo(state *v1alpha1.OperationState, name, value string) {
	others := slices.DeleteFunc(slices.Clone(state.Operation.Info), func(info v1alpha1.NameValue) bool { return info.Name == name })
	state.Operation.Info = append(others, v1alpha1.NameValue{Name: name, Value: value})
}

func failedAttempt(last *v1alpha1.OperationState) string {
	return fmt.Sprintf("Failed sync attempt to %s: %s", strings.Join(revisionsOf(last.SyncResult.Origin), ", "), last.Message)
}
