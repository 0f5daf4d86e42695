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

const mutatorPath = "/settle/mutate-pods"

// installMutators puts the profiles' MutatePod functions behind one real webhook.
func (c cluster) installMutators(setup *server.Setup) error {
	if !slices.ContainsFunc(c, func(p Profile) bool { return p.MutatePod != nil }) {
		return nil
	}
	configuration, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&admissionv1.MutatingWebhookConfiguration{
		TypeMeta:   metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "MutatingWebhookConfiguration"},
		ObjectMeta: metav1.ObjectMeta{Name: "settle-profiles"},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:         "profiles.settle.invalid",
			ClientConfig: admissionv1.WebhookClientConfig{URL: new("https://settle.invalid" + mutatorPath)},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
			SideEffects: new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"}, TimeoutSeconds: new(int32(30)),
		}},
	})
	if err != nil {
		return err
	}
	setup.Objects = append(setup.Objects, &unstructured.Unstructured{Object: configuration})
	mux := http.NewServeMux()
	mux.Handle("/", setup.Webhooks)
	mux.Handle(mutatorPath, &admission.Webhook{Handler: admission.HandlerFunc(c.mutate)})
	setup.Webhooks = mux
	return nil
}

func (c cluster) mutate(_ context.Context, request admission.Request) admission.Response {
	var pod corev1.Pod
	if err := json.Unmarshal(request.Object.Raw, &pod); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	for _, p := range c {
		if p.MutatePod != nil {
			p.MutatePod(&pod)
		}
	}
	mutated, err := json.Marshal(&pod)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, mutated)
}
