package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	refreshPeriod     = 180 * time.Second
	refreshAnnotation = "argocd.argoproj.io/refresh"
	// maxMessage keeps a message within what an Event may hold.
	maxMessage = 1000
)

type reconciler struct {
	client client.Client
	// cached costs no request but may lag, so it only tells whether there is anything to do.
	// Whatever is written to a child rests on live.
	cached, live view
	events       events.EventRecorder
	defects      defect.Set
	verdicts     verdicts
}

// view is one way to read the cluster and the sources.
type view struct {
	client.Reader
	repository repository
}

// errStale says that the cache is behind, so that an event for the Application is still to come.
var errStale = errors.New("the cached Application is out of date")

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	app := &v1alpha1.Application{}
	if err := r.cached.Get(ctx, request.NamespacedName, app); err != nil {
		r.verdicts.forget(request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var wait time.Duration
	var err error
	switch {
	case app.DeletionTimestamp != nil:
		err = r.finalize(ctx, app)
	case app.Operation != nil || inProgress(app.Status.OperationState):
		wait, err = r.operate(ctx, app)
	default:
		wait, err = r.refresh(ctx, app)
	}
	if err != nil && !errors.Is(err, errStale) {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: min(cmp.Or(wait, refreshPeriod), refreshPeriod)}, nil
}

// refresh compares, reports, and starts a sync if the policy calls for one.
func (r *reconciler) refresh(ctx context.Context, app *v1alpha1.Application) (time.Duration, error) {
	c, err := r.compare(ctx, r.cached, app)
	if err != nil {
		return 0, err
	}
	d := r.decide(app, c, time.Now())

	var unreadable error
	_, requested := app.Annotations[refreshAnnotation]
	if requested || d.start != nil || d.refusal.newTo(app.Status) {
		var live *comparison
		switch live, unreadable = r.compare(ctx, r.live, app); {
		case unreadable == nil:
			c, d = live, r.decide(app, live, time.Now())
		case d.start == nil:
			return 0, unreadable
		}
	}

	before := app.DeepCopy()
	delete(app.Annotations, refreshAnnotation)
	report(app, c, d)
	if d.start != nil {
		app.Operation = d.start
		begin(app)
		r.record(app, c)
	}
	if err := r.save(ctx, before, app); err != nil || d.start == nil {
		return d.wait, err
	}
	if unreadable != nil {
		return r.conclude(ctx, app, nil, unreadable)
	}
	return r.attempt(ctx, app, c)
}

// save writes what has changed since before. It fails on a stale Application, so that its success
// also proves the spec to be current.
func (r *reconciler) save(ctx context.Context, before, app *v1alpha1.Application) error {
	if equality.Semantic.DeepEqual(before, app) {
		return nil
	}
	app.Status.ReconciledAt = new(metav1.Now())
	saved := app.DeepCopy()
	err := r.client.Patch(ctx, saved, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsNotFound(err) {
		return errStale
	}
	if apierrors.IsConflict(err) {
		return err
	}
	// A write that failed may have taken effect, and then no later pass would see the refusal as new.
	for _, condition := range app.Status.Conditions {
		if refused := (&refusal{condition.Type, condition.Message}); isRefusal(condition.Type) && refused.newTo(before.Status) {
			r.events.Eventf(app, nil, corev1.EventTypeWarning, string(condition.Type), "Refresh", "%s", condition.Message)
		}
	}
	app.ResourceVersion = saved.ResourceVersion
	return err
}

// confirm fails unless the server holds app as it is.
func (r *reconciler) confirm(ctx context.Context, app *v1alpha1.Application) error {
	var current v1alpha1.Application
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(app), &current); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("confirming the Application: %w", err)
	}
	if current.UID != app.UID || current.ResourceVersion != app.ResourceVersion {
		return errStale
	}
	return nil
}

// refusal is a decision that the Application cannot be carried out as it stands. No retry would help.
type refusal struct {
	condition v1alpha1.ConditionType
	message   string
}

func refuse(condition v1alpha1.ConditionType, format string, args ...any) error {
	return &refusal{condition, clip(fmt.Sprintf(format, args...))}
}

func (e *refusal) Error() string { return e.message }

func asRefusal(err error) *refusal {
	refused, _ := errors.AsType[*refusal](err)
	return refused
}

func isRefusal(condition v1alpha1.ConditionType) bool {
	return condition == v1alpha1.InvalidSpecError || condition == v1alpha1.ComparisonError
}

// newTo reports whether there is a refusal that status does not show yet.
func (e *refusal) newTo(status v1alpha1.ApplicationStatus) bool {
	if e == nil {
		return false
	}
	shown := conditionOf(status, e.condition)
	return shown == nil || shown.Message != clip(e.message)
}

func clip(message string) string {
	return strings.ToValidUTF8(message[:min(len(message), maxMessage)], "")
}
