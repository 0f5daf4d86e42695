package selftest

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/sim/trace"
)

func TestCachesHoldWhatIsOlderThanTheRun(t *testing.T) {
	var seen map[string]string
	run := start(t, operatorOf(func(ctx context.Context, c client.Client, _ *Widget) (ctrl.Result, error) {
		seen = map[string]string{}
		for _, object := range []client.Object{
			&corev1.Namespace{ObjectMeta: ctrl.ObjectMeta{Name: "kube-system"}},
			&rbacv1.ClusterRole{ObjectMeta: ctrl.ObjectMeta{Name: "view"}},
			&apiextensionsv1.CustomResourceDefinition{ObjectMeta: ctrl.ObjectMeta{Name: "widgets.example.com"}},
			&corev1.Service{ObjectMeta: named("kubernetes")},
		} {
			if c.Get(ctx, client.ObjectKeyFromObject(object), object) == nil {
				seen[object.GetName()] = object.GetLabels()["team"]
			}
		}
		return ctrl.Result{}, nil
	}))
	applyAndSettle(t, run, widget("a"))
	equal(t, "labels", seen, map[string]string{"kube-system": "", "view": "", "widgets.example.com": "", "kubernetes": ""})

	succeed(t, errors.Join(
		run.Client().Patch(background, &corev1.Namespace{ObjectMeta: ctrl.ObjectMeta{Name: "kube-system"}}, labelPatch),
		run.Client().Delete(background, &rbacv1.ClusterRole{ObjectMeta: ctrl.ObjectMeta{Name: "view"}}),
	))
	want := map[string]string{"kube-system": "blue", "widgets.example.com": "", "kubernetes": ""}
	applyAndSettle(t, run, widget("b"))
	equal(t, "after an edit and a deletion", seen, want)
	seen = nil
	succeed(t, errors.Join(run.Restart(), run.Settle()))
	equal(t, "after a restart", seen, want)
}

var labelPatch = client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"team": "blue"}}}`))

// Operators do this to put a certificate in their CRDs.
func TestAnOperatorMayEditWhatIsOlderThanTheRun(t *testing.T) {
	operator := operatorOf(applyDeployment)
	setup := operator.Setup
	operator.Setup = func(mgr ctrl.Manager) error {
		return errors.Join(setup(mgr), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			return mgr.GetClient().Patch(ctx, &apiextensionsv1.CustomResourceDefinition{ObjectMeta: ctrl.ObjectMeta{Name: "widgets.example.com"}}, labelPatch)
		})))
	}
	run := start(t, operator)
	applyAndSettle(t, run, widget("web"))
	creators := map[string]string{}
	for _, o := range run.State().Objects {
		creators[o.Resource.Resource] = o.Creator
	}
	equal(t, "creators", []string{creators["customresourcedefinitions"], creators["deployments"]}, []string{trace.Server, trace.Operator})
	run.Close()

	_, text := outcomeOf(t, widgetSuite(operator), editImage)
	says(t, text, "pass: 1 case")
}
