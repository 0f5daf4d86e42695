package gitops

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

func TestRestCostsNoRequest(t *testing.T) {
	for name, respelled := range map[string]bool{"directory": true, "helm-values": false} {
		inWorld(t, sample(t, name), endlessSelfHeal, func(w *world, correct bool) {
			w.run(time.Minute)
			w.expect(name+" is quiet and synced", w.quiet() && w.synced(), correct || !respelled)
		})
	}
}

func TestFailedSyncIsReopened(t *testing.T) {
	inWorld(t, sample(t, "directory"), failedSyncLatch, func(w *world, correct bool) {
		w.run(time.Minute)
		drifted := w.shop()
		drifted.Spec.Replicas, drifted.Spec.Template.Spec.Containers[0].Image = new(int32(3)), "other"
		w.must(w.store.Update(w.Context(), drifted))
		w.crdsDown = true
		w.run(6 * time.Minute)
		state := w.app().Status.OperationState
		w.expect("failed after five retries", state.Phase == v1alpha1.PhaseFailed && state.RetryCount == 5, true)
		w.crdsDown = false
		w.run(4 * time.Minute)
		w.expect("synced", w.synced(), correct)

		w.crdsDown = true
		w.edit(func(app *v1alpha1.Application) {
			app.Operation = &v1alpha1.Operation{Sync: &v1alpha1.SyncOperation{SyncOptions: []string{optionReplace}}}
		})
		w.run(time.Minute)
		history := w.app().Status.History
		w.expect("synced by a manual replace", w.synced() && !history[len(history)-1].InitiatedBy.Automated, true)
		w.expect("the scaling is kept", *w.shop().Spec.Replicas == 3, true)
		w.expect("an outage is told as a refusal", len(w.events.Events) > 0, false)
	})
}

func TestDumpOfAFailedSyncRecovers(t *testing.T) {
	dump, err := os.ReadFile("testdata/failed-sync.yaml")
	if err != nil {
		t.Fatal(err)
	}
	inWorld(t, string(dump), failedSyncLatch, func(w *world, correct bool) {
		recorded := w.app().Status.Sync.Revision
		w.run(10 * time.Minute)
		w.expect("synced", w.synced(), correct)
		w.expect("stand-in deployed", w.child("Deployment", "mailer-stand-in") != nil, correct)
		w.expect("quiet at the recorded revision", w.quiet() && w.app().Status.Sync.Revision == recorded, true)
	})
}

func TestCommitRemovesField(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, sample(t, "directory"), nil)
		w.run(time.Minute)
		source := w.child("ConfigMap", "shop-repository").(*corev1.ConfigMap)
		source.Data["deployment.yaml"] = strings.NewReplacer("CURRENCY", "REGION", "replicas: 1", "replicas: 2").Replace(source.Data["deployment.yaml"])
		w.must(w.store.Update(w.Context(), source))
		w.run(time.Minute)
		spec := w.shop().Spec
		env := spec.Template.Spec.Containers[0].Env
		w.expect("commit applied", len(env) == 1 && env[0].Name == "REGION" && *spec.Replicas == 2 && w.quiet(), true)
	})
}

func TestIgnoredFieldIsNotHealed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, sample(t, "directory")+`  ignoreDifferences:
    - {group: apps, kind: Deployment, jsonPointers: [/spec/template/spec/containers/0/image, /a/9, junk]}`, nil)
		w.run(time.Minute)
		drifted := w.shop()
		drifted.Spec.Template.Spec.Containers[0].Image = "other"
		w.must(w.store.Update(w.Context(), drifted))
		before := w.requests
		w.run(7 * time.Minute)
		w.expect("only the summary of images is written", w.requests == before+1 && w.synced(), true)
		w.expect("the edit is kept", w.shop().Spec.Template.Spec.Containers[0].Image == "other", true)
	})
}

func TestNewSourcePrunesTheOld(t *testing.T) {
	inWorld(t, sample(t, "directory"), pruneMissesKinds, func(w *world, correct bool) {
		w.run(time.Minute)
		w.edit(func(app *v1alpha1.Application) { app.Spec.Source.Path = "elsewhere" })
		w.run(time.Minute)
		w.expect("Deployment replaced", w.child("Deployment", "shop") == nil && w.child("Deployment", "shop-stand-in") != nil, true)
		w.expect("Service pruned", w.child("Service", "shop") == nil, correct)
	})
}

func TestNewDestinationMovesChildren(t *testing.T) {
	inWorld(t, strings.Replace(sample(t, "helm-values"), "selfHeal: true", "selfHeal: false", 1), destinationIgnored, func(w *world, correct bool) {
		w.run(time.Minute)
		w.edit(func(app *v1alpha1.Application) { app.Spec.Destination.Namespace = "staging" })
		w.run(time.Minute)
		var all appsv1.DeploymentList
		w.must(w.store.List(w.Context(), &all))
		w.expect("moved", len(all.Items) == 1 && all.Items[0].Namespace == "staging", correct)
	})
}

func TestRejectedManifestIsRefused(t *testing.T) {
	inWorld(t, sample(t, "helm-values")+"    retry: {limit: -1}", retriesPinRevision, func(w *world, correct bool) {
		w.run(time.Minute)
		w.edit(func(app *v1alpha1.Application) { app.Spec.Source.Helm.ReleaseName = "bad_name" })
		w.run(time.Minute)
		w.expect("refused once", w.quiet() && conditionOf(w.app().Status, v1alpha1.InvalidSpecError) != nil && len(w.events.Events) == 1, correct)
		w.expect("the old workload is kept", w.child("Deployment", "wiki-stand-in") != nil, true)
		w.edit(func(app *v1alpha1.Application) { app.Spec.Source.Helm.ReleaseName = "good" })
		w.run(10 * time.Minute)
		w.expect("the fix is synced", w.synced(), correct)
	})
}

func TestCascadeNeedsNoSource(t *testing.T) {
	inWorld(t, sample(t, "directory"), finalizerNeedsSource, func(w *world, correct bool) {
		w.run(time.Minute)
		w.must(w.store.Delete(w.Context(), w.child("ConfigMap", "shop-repository")))
		w.must(w.store.Delete(w.Context(), w.app()))
		_, err := w.reconcile()
		var left appsv1.DeploymentList
		w.must(w.store.List(w.Context(), &left))
		if finished := err == nil && len(left.Items) == 0; finished != correct {
			w.Fatalf("error %v, %d Deployments left", err, len(left.Items))
		}
	})
}

func TestCascadeSparesASuccessor(t *testing.T) {
	inWorld(t, sample(t, "directory"), staleCascade, func(w *world, correct bool) {
		w.run(time.Minute)
		predecessor := w.app()
		predecessor.UID, predecessor.ResourceVersion, predecessor.DeletionTimestamp = "old", "1", predecessor.Status.ReconciledAt
		w.r.cached.Reader = interceptor.NewClient(w.store, interceptor.Funcs{
			Get: func(_ context.Context, _ client.WithWatch, _ client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
				predecessor.DeepCopyInto(obj.(*v1alpha1.Application))
				return nil
			},
		})
		_, err := w.reconcile()
		w.expect("children spared", err == nil && w.child("Deployment", "shop") != nil, correct)
	})
}

func TestStandInFollowsMeaning(t *testing.T) {
	render := func(r *reconciler, values string, names ...string) string {
		helm := &v1alpha1.Helm{Values: values}
		for _, name := range names {
			helm.Parameters = append(helm.Parameters, v1alpha1.HelmParameter{Name: name})
		}
		snapshot, err := r.standIn(&v1alpha1.Application{}, v1alpha1.Source{Helm: helm})
		if err != nil {
			t.Fatal(err)
		}
		return digest(snapshot)
	}
	r := &reconciler{}
	base := render(r, "a: 1\nb: [x]\n", "p", "q", "r")
	if render(r, `{"b": ["x"], a: 1} # same`, "r", "q", "p") != base {
		t.Error("reformatting changed the stand-in")
	}
	if render(r, "a: 2\nb: [x]\n", "p", "q", "r") == base || render(r, "a: 1\nb: [x]\n", "p", "q") == base {
		t.Error("a new value left the stand-in unchanged")
	}
}
