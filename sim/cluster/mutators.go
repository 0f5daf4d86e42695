package cluster

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/settle/settle/sim/server"
)

const (
	podPath      = "/settle/mutate-pods"
	workloadPath = "/settle/mutate-workloads"
)

// installMutators puts the profiles' functions behind real webhooks.
func (c cluster) installMutators(setup *server.Setup) error {
	mux := http.NewServeMux()
	var webhooks []admissionv1.MutatingWebhook
	add := func(name, path string, handler admission.HandlerFunc, rule admissionv1.Rule, operations ...admissionv1.OperationType) {
		mux.Handle(path, &admission.Webhook{Handler: handler})
		webhooks = append(webhooks, admissionv1.MutatingWebhook{
			Name:         name,
			ClientConfig: admissionv1.WebhookClientConfig{URL: new("https://settle.invalid" + path)},
			Rules:        []admissionv1.RuleWithOperations{{Operations: operations, Rule: rule}},
			SideEffects:  new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"}, TimeoutSeconds: new(int32(30)),
		})
	}
	if handler := mutator(c, func(p Profile) func(*corev1.Pod) { return p.MutatePod }); handler != nil {
		add("profiles.settle.invalid", podPath, handler,
			admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}}, admissionv1.Create)
	}
	if handler := mutator(c, func(p Profile) func(*unstructured.Unstructured) { return p.mutateWorkload }); handler != nil {
		add("workloads.settle.invalid", workloadPath, handler,
			admissionv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments", "statefulsets", "daemonsets"}}, admissionv1.Create, admissionv1.Update)
	}
	if len(webhooks) == 0 {
		return nil
	}
	configuration, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&admissionv1.MutatingWebhookConfiguration{
		TypeMeta:   metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "MutatingWebhookConfiguration"},
		ObjectMeta: metav1.ObjectMeta{Name: "settle-profiles"},
		Webhooks:   webhooks,
	})
	if err != nil {
		return err
	}
	setup.Objects = append(setup.Objects, &unstructured.Unstructured{Object: configuration})
	mux.Handle("/", setup.Webhooks)
	setup.Webhooks = mux
	return nil
}

// mutator returns a webhook that applies one function of each profile, or nil if none has that function.
func mutator[T any](c cluster, of func(Profile) func(*T)) admission.HandlerFunc {
	mutating := slices.DeleteFunc(slices.Clone(c), func(p Profile) bool { return of(p) == nil })
	if len(mutating) == 0 {
		return nil
	}
	return func(_ context.Context, request admission.Request) admission.Response {
		object := new(T)
		if err := json.Unmarshal(request.Object.Raw, object); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		for _, p := range mutating {
			of(p)(object)
		}
		mutated, err := json.Marshal(object)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		return admission.PatchResponseFromRaw(request.Object.Raw, mutated)
	}
}
