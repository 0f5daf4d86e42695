package gitops

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const defaultHistoryLimit = 10

func inProgress(state *v1alpha1.OperationState) bool {
	return state != nil && (state.Phase == v1alpha1.PhaseRunning || state.Phase == v1alpha1.PhaseTerminating)
}

// operate begins a requested operation, or carries on with one that is under way.
func (r *reconciler) operate(ctx context.Context, app *v1alpha1.Application) (time.Duration, error) {
	before, state := app.DeepCopy(), app.Status.OperationState
	if app.Operation == nil || inProgress(state) && state.Phase == v1alpha1.PhaseTerminating {
		finish(app, v1alpha1.PhaseFailed, "Operation terminated")
		return 0, r.save(ctx, before, app)
	}
	if !inProgress(state) || !sameRequest(state.Operation, *app.Operation) {
		begin(app)
		state = app.Status.OperationState
	}
	policy, err := parseBackoff(app.Operation.Retry.Backoff)
	if err != nil {
		finish(app, v1alpha1.PhaseError, "operation.retry.backoff: "+err.Error())
		return 0, r.save(ctx, before, app)
	}

	wait := remaining(policy.before(state.RetryCount), state.FinishedAt, time.Now())
	if wait > 0 {
		c, err := r.compare(ctx, r.cached, app)
		if err != nil {
			return 0, err
		}
		if !r.superseded(app, c) {
			report(app, c, r.decide(app, c, time.Now()))
			return wait, r.save(ctx, before, app)
		}
	}

	if err := r.confirm(ctx, before); err != nil {
		return 0, err
	}
	c, err := r.compare(ctx, r.live, r.asRequested(app))
	switch {
	case err == nil && r.superseded(app, c):
		finish(app, v1alpha1.PhaseFailed, "Superseded by a change of the spec or the source")
		return 0, r.save(ctx, before, app)
	case wait > 0:
		return wait, nil
	case err == nil:
		err = r.checkRequest(app, c)
	}
	if err == nil {
		r.record(app, c)
	}
	if err := r.save(ctx, before, app); err != nil {
		return 0, err
	}
	if err != nil {
		return r.conclude(ctx, app, nil, err)
	}
	return r.attempt(ctx, app, c)
}

func sameRequest(a, b v1alpha1.Operation) bool {
	a.Info, b.Info = nil, nil
	return digest(a) == digest(b)
}

// superseded reports whether an automated operation aims at something that is no longer asked for.
func (r *reconciler) superseded(app *v1alpha1.Application, c *comparison) bool {
	return !r.defects[retriesPinRevision] && app.Operation.InitiatedBy.Automated &&
		app.Status.OperationState.SyncResult != nil && !r.attempted(app, c)
}

// asRequested returns app with the sources that its operation is to sync.
func (r *reconciler) asRequested(app *v1alpha1.Application) *v1alpha1.Application {
	origin := ptr.Deref(app.Operation.Sync, v1alpha1.SyncOperation{}).Origin
	if result := app.Status.OperationState.SyncResult; r.defects[retriesPinRevision] && result != nil {
		origin = result.Origin
	}
	if origin.Source == nil && len(origin.Sources) == 0 {
		return app
	}
	app = app.DeepCopy()
	app.Spec.Source, app.Spec.Sources = origin.Source, origin.Sources
	return app
}

// checkRequest fails if c is not what the operation asks to sync.
func (r *reconciler) checkRequest(app *v1alpha1.Application, c *comparison) error {
	sync := app.Operation.Sync
	switch {
	case c.refusal != nil:
		return c.refusal
	case sync == nil:
		return refuse(v1alpha1.InvalidSpecError, "operation.sync is required")
	case len(sync.Manifests) > 0:
		return refuse(v1alpha1.InvalidSpecError, "operation.sync.manifests is not supported")
	}
	sources, resolved := sourcesOf(c.origin.Source, c.origin.Sources), revisionsOf(c.origin)
	for i, revision := range revisionsOf(sync.Origin) {
		// A stand-in is the same at every revision.
		if i < len(resolved) && revision != "" && revision != resolved[i] && revision != locate(sources[i]).TargetRevision &&
			!slices.Contains(c.standIns, sources[i].RepoURL) {
			return refuse(v1alpha1.ComparisonError, "revision %s is not available: %s is at %s", revision, sources[i].RepoURL, resolved[i])
		}
	}
	return nil
}

func begin(app *v1alpha1.Application) {
	app.Status.OperationState = &v1alpha1.OperationState{
		Operation: *app.Operation.DeepCopy(), Phase: v1alpha1.PhaseRunning, StartedAt: metav1.Now(),
	}
}

// record notes what an attempt aims at. It is saved before anything is applied.
func (r *reconciler) record(app *v1alpha1.Application, c *comparison) {
	state := app.Status.OperationState
	if !sameOrigin(state, c) {
		state.SyncResult = &v1alpha1.SyncResult{Origin: c.origin}
	}
	// A trial, or a hand-picked part, does not stand for the sync that the policy would start.
	if app.Operation.InitiatedBy.Automated || isFull(app.Operation.Sync) {
		setInfo(state, settingsInfo, r.settingsDigest(app, c))
	}
}

func isFull(sync *v1alpha1.SyncOperation) bool { return !sync.DryRun && len(sync.Resources) == 0 }

func (r *reconciler) attempt(ctx context.Context, app *v1alpha1.Application, c *comparison) (time.Duration, error) {
	s := newSyncer(r, app.Operation)
	err := s.run(ctx, app, c)
	return r.conclude(ctx, app, &outcome{s.results, differenceDigest(c)}, err)
}

// outcome is what is known of an attempt that got as far as the resources.
type outcome struct {
	results    []v1alpha1.ResourceResult
	difference string
}

// conclude saves the end of an attempt, and returns the wait before the next one, if any.
func (r *reconciler) conclude(ctx context.Context, app *v1alpha1.Application, reached *outcome, failure error) (time.Duration, error) {
	before, state := app.DeepCopy(), app.Status.OperationState
	if reached != nil {
		state.SyncResult.Resources = reached.results
	}
	if failure == nil {
		finish(app, v1alpha1.PhaseSucceeded, "successfully synced (all tasks run)")
		addHistory(app)
		return 0, r.save(ctx, before, app)
	}

	retry, refused := app.Operation.Retry, asRefusal(failure) != nil
	worthRetrying := !refused || r.defects[retriesPinRevision]
	if worthRetrying && (retry.Limit < 0 || state.RetryCount < retry.Limit) {
		state.RetryCount++
		state.FinishedAt = new(metav1.Now())
		state.Message = fmt.Sprintf("%s (retry %d is to follow)", clip(failure.Error()), state.RetryCount)
		policy, _ := parseBackoff(retry.Backoff) // It was checked before the attempt.
		return policy.before(state.RetryCount), r.save(ctx, before, app)
	}

	phase, message := v1alpha1.PhaseFailed, clip(failure.Error())
	if reached == nil {
		phase = v1alpha1.PhaseError
	} else if refused {
		setInfo(state, rejectedInfo, reached.difference)
	}
	if state.RetryCount > 0 {
		message += fmt.Sprintf(" (retried %d times).", state.RetryCount)
	}
	finish(app, phase, message)
	return 0, r.save(ctx, before, app)
}

func finish(app *v1alpha1.Application, phase v1alpha1.Phase, message string) {
	app.Operation = nil
	state := app.Status.OperationState
	state.Phase, state.Message, state.FinishedAt = phase, message, new(metav1.Now())
}

func addHistory(app *v1alpha1.Application) {
	state, history := app.Status.OperationState, app.Status.History
	if !isFull(state.Operation.Sync) {
		return
	}
	entry := v1alpha1.HistoryEntry{
		Origin: state.SyncResult.Origin, InitiatedBy: state.Operation.InitiatedBy,
		DeployStartedAt: new(state.StartedAt), DeployedAt: *state.FinishedAt,
	}
	if len(history) > 0 {
		entry.ID = history[len(history)-1].ID + 1
	}
	history = append(history, entry)
	keep := min(max(ptr.Deref(app.Spec.RevisionHistoryLimit, defaultHistoryLimit), 0), int64(len(history)))
	app.Status.History = history[int64(len(history))-keep:]
}
