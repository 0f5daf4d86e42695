package selftest

import (
	"context"
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
)

// These are what public operators have shown, each as a small operator of our own.

// replacesUnready runs a bare Pod, and replaces it if it is not ready in time.
func replacesUnready(patience time.Duration) sim.Operator {
	return operatorOf(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		pod := &corev1.Pod{}
		if c.Get(ctx, client.ObjectKeyFromObject(w), pod) != nil || podutils.IsPodReady(pod) || pod.Spec.Containers[0].Image != w.Spec.Image {
			return barePodByDigest(ctx, c, w)
		}
		if left := patience - time.Since(pod.CreationTimestamp.Time); left > 0 {
			return ctrl.Result{RequeueAfter: left}, nil
		}
		return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, pod))
	}, &corev1.Pod{})
}

func TestRetryingAPodThatCannotStartIsNoLoop(t *testing.T) {
	_, text := outcomeOf(t, widgetSuite(replacesUnready(5*time.Minute)), setting("spec.image: does-not-exist"))
	says(t, text, "inconclusive", "keeps replacing Pods that cannot start")
	_, text = outcomeOf(t, widgetSuite(replacesUnready(20*time.Second)), setting("spec.image: does-not-exist"))
	says(t, text, "FAIL converges")

	slowToStart := widgetSuite(replacesUnready(5 * time.Minute))
	slowToStart.Operator.Application.ReadyAfter = func(*corev1.Pod) time.Duration { return 6 * time.Minute }
	_, text = outcomeOf(t, slowToStart)
	says(t, text, "FAIL converges")
}

func TestWhatAnOperatorMakesForItselfIsNotTamperedWith(t *testing.T) {
	withCertificate := func(body pass) suite.Suite {
		operator := operatorOf(body, &corev1.Secret{})
		setup := operator.Setup
		operator.Setup = func(mgr ctrl.Manager) error {
			err := mgr.GetClient().Create(context.Background(), &corev1.Secret{ObjectMeta: named("certificate")})
			return errors.Join(client.IgnoreAlreadyExists(err), setup(mgr))
		}
		return widgetSuite(operator)
	}
	const removal = "fault: {kind: remove, resource: secrets}"
	_, text := outcomeOf(t, withCertificate(applyDeployment), removal)
	says(t, text, "pass: 1 case", "never took effect")
	_, text = outcomeOf(t, withCertificate(each(applyDeployment, func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Secret{ObjectMeta: childOf(w)}))
	})), removal)
	says(t, text, "FAIL heals: Secret demo is missing")
}
