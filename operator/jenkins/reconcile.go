package jenkins

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

const (
	// No event tells of a child that came and went while its watch was down.
	creationFollowUp = 5 * time.Second
	// Nor does any tell when admission starts to allow what it forbade, or another instance gives up a name.
	refusalRetry = 10 * time.Minute

	backupFinalizer = "jenkins.io/final-backup"
	maxFailures     = 10
)

type reconciler struct {
	client   client.Client
	live     client.Reader
	events   events.EventRecorder
	defects  defect.Set
	version  string
	failures map[string]failure // Only the one worker touches it.
}

type failure struct {
	text  string
	count int
}

// pass is one reconcile of one instance.
type pass struct {
	*reconciler
	jenkins *v1alpha2.Jenkins
	spec    *v1alpha2.Spec   // A copy, with defaults.
	status  *v1alpha2.Status // A copy, to be written.

	confirmed bool
	again     time.Duration
}

// Reconcile brings one instance's children and status up to date.
func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	jenkins := &v1alpha2.Jenkins{}
	if err := r.client.Get(ctx, req.NamespacedName, jenkins); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	p := r.begin(jenkins)
	err := p.run(ctx)
	if cause, refused := refusalCause(err); refused {
		if apierrors.IsForbidden(err) {
			p.again = refusalRetry
		}
		err = p.refuse(ctx, cause)
	}
	switch {
	case err == nil:
		return ctrl.Result{RequeueAfter: p.again}, nil
	case errors.Is(err, errStale), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return ctrl.Result{}, nil
	case r.defects[givesUp] && !apierrors.IsConflict(err) && r.countFailure(jenkins.Name, err) >= maxFailures:
		p.event(corev1.EventTypeWarning, "ReconcileLoopFailed", "giving up: "+err.Error())
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, err
}

func (r *reconciler) begin(jenkins *v1alpha2.Jenkins) *pass {
	return &pass{reconciler: r, jenkins: jenkins, spec: withDefaults(&jenkins.Spec), status: jenkins.Status.DeepCopy()}
}

func (r *reconciler) countFailure(name string, err error) int {
	last := r.failures[name]
	if last.text != err.Error() {
		last = failure{text: err.Error()}
	}
	last.count++
	r.failures[name] = last
	return last.count
}

func (p *pass) run(ctx context.Context) error {
	if p.jenkins.DeletionTimestamp != nil {
		return p.finalize(ctx)
	}
	if err := p.validate(); err != nil {
		return err
	}
	defaulted := p.jenkins.DeepCopy()
	defaulted.Spec = *p.spec
	if p.defects[stuckFinalizer] {
		controllerutil.AddFinalizer(defaulted, backupFinalizer)
	}
	if !equality.Semantic.DeepEqual(defaulted, p.jenkins) {
		return p.patch(ctx, defaulted) // Its event starts the next pass.
	}

	credentials, err := p.syncCredentials(ctx)
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{p.syncScripts, p.syncAccount, p.syncServices, p.checkVolumeSources} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := p.syncPod(ctx, credentials); err != nil {
		return err
	}
	return p.writeStatus(ctx)
}

func (p *pass) patch(ctx context.Context, edited *v1alpha2.Jenkins) error {
	return p.client.Patch(ctx, edited, client.MergeFromWithOptions(p.jenkins, client.MergeFromWithOptimisticLock{}))
}

// finalize has work only under the stuck-finalizer defect: owner references do the cleaning up.
func (p *pass) finalize(ctx context.Context) error {
	released := p.jenkins.DeepCopy()
	if !controllerutil.RemoveFinalizer(released, backupFinalizer) {
		return nil
	}
	if p.defects[stuckFinalizer] {
		// A last backup would log in with these.
		if err := p.live.Get(ctx, p.key(p.name("credentials")), &corev1.Secret{}); err != nil {
			return err
		}
	}
	return client.IgnoreNotFound(p.patch(ctx, released))
}
