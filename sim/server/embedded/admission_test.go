package embedded_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/settle/settle/sim/server"
)

const (
	priorityClass = `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 7, globalDefault: true}`
	limitRange    = `{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Container, default: {cpu: 300m}}]}}`
	storageClass  = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk,
		metadata: {name: disk, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`
	claim      = `{metadata: {name: c}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	restricted = `{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}}`

	registration = "/apis/admissionregistration.k8s.io/v1/"
	podRules     = `[{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]`
	injector     = `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: inject}, webhooks: [{name: inject.example.com,
		sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://settle.invalid/inject"}, rules: ` + podRules + `}]}`
	policy = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: names},
		spec: {matchConstraints: {resourceRules: ` + podRules + `}, validations: [{expression: "object.metadata.name != 'bad'"}]}}`
	policyBinding = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: names},
		spec: {policyName: names, validationActions: [Deny]}}`
)

// rounds is how often a test alternates set-ups, to catch a cache that lags.
func rounds(api server.Server) int {
	if api.Name() == "envtest" {
		return 1
	}
	return 30
}

func TestAdmissionFollowsEachReset(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		admitted := func(setup server.Setup) []any {
			s := begin(t, api, setup)
			p := s.create(core+"pods", pod("p"))
			return []any{
				at(p, "spec", "containers", 0, "imagePullPolicy"), at(p, "spec", "priority"), at(p, "spec", "containers", 0, "resources", "limits", "cpu"),
				at(p, "spec", "serviceAccountName"), at(s.create(core+"persistentvolumeclaims", claim), "spec", "storageClassName"),
			}
		}
		for range rounds(api) {
			full := admitted(server.Setup{AdmissionPlugins: []string{"AlwaysPullImages"}, Objects: objects(priorityClass, limitRange, storageClass)})
			s := begin(t, api, server.Setup{Objects: objects(restricted)})
			s.expect(http.StatusForbidden, "POST", core+"pods", pod("p"))
			s.equal("with the set-up", full, "[Always 7 300m default disk]")
			s.equal("without it", admitted(server.Setup{}), "[IfNotPresent 0 <nil> default <nil>]")
		}
	})
}

func TestUnknownPlugin(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		expectError(t, api.Reset(t.Context(), server.Setup{AdmissionPlugins: []string{"Nonesuch"}}), "Nonesuch")
	})
}

func TestPoliciesTakeEffectAtOnce(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		for range rounds(api) {
			s := begin(t, api, server.Setup{Objects: objects(policy, policyBinding)})
			s.expect(http.StatusUnprocessableEntity, "POST", core+"pods", pod("bad"))
			s.create(core+"pods", pod("good"))
			s.ok(mergePatch, registration+"validatingadmissionpolicies/names", `{spec: {validations: [{expression: "object.metadata.name != 'worse'"}]}}`)
			s.create(core+"pods", pod("bad"))
			s.expect(http.StatusUnprocessableEntity, "POST", core+"pods", pod("worse"))
			begin(t, api, server.Setup{}).create(core+"pods", pod("worse"))
		}
	})
}

func TestMutatingPolicy(t *testing.T) {
	s := begin(t, embeddedServer, server.Setup{Objects: objects(
		`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicy, metadata: {name: label}, spec: {reinvocationPolicy: Never,
			matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [pods, widgets]}]}, mutations: [{patchType: ApplyConfiguration,
			applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'by': 'policy'}}}"}}]}}`,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, metadata: {name: label}, spec: {policyName: label}}`,
	)})
	s.equal("labels", s.create(core+"pods", pod("p")).GetLabels(), "map[by:policy]")
	s.equal("labels", s.create(widgets, widget("w", "{}")).GetLabels(), "map[by:policy]")
}

func TestQuota(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		s := begin(t, api, server.Setup{Objects: objects(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: "1"}}}`)})
		s.ok(mergePatch, core+"resourcequotas/q/status", `{status: {hard: {pods: "1"}, used: {pods: "0"}}}`)
		s.changes()
		s.create(core+"pods", pod("one"))
		s.expect(http.StatusForbidden, "POST", core+"pods", pod("two"))
		s.expectChanges("MODIFIED resourcequotas q", "ADDED pods one")
	})
}

func TestAuthorization(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/"
		for range rounds(api) {
			admin := begin(t, api, server.Setup{Objects: objects(
				`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]}`)})
			operator := *admin
			operator.user = "system:serviceaccount:default:operator"
			operator.ok("GET", "/apis", "")
			operator.expect(http.StatusForbidden, "GET", core+"pods", "")
			admin.create(rbac+"rolebindings", `{metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: operator}]}`)
			operator.ok("GET", core+"pods", "")
			operator.expect(http.StatusForbidden, "GET", core+"secrets", "")
		}
	})
}

// labeller is a webhook that labels an object with the data of the ConfigMap "c", read from the server meanwhile.
func labeller(s **session, path string) http.Handler {
	paths := http.NewServeMux()
	paths.Handle(path, &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/labels", at((*s).ok("GET", core+"configmaps/c", ""), "data")))
	})})
	return paths
}

const labelSource = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {by: webhook}}`

func TestWebhooks(t *testing.T) {
	onReal(t, func(t *testing.T, api server.Server) {
		var s *session
		for range rounds(api) {
			s = begin(t, api, server.Setup{Objects: objects(labelSource, injector), Webhooks: labeller(&s, "/inject")})
			s.equal("labels", s.create(core+"pods", pod("p")).GetLabels(), "map[by:webhook]")

			s = begin(t, api, server.Setup{Objects: objects(labelSource), Webhooks: labeller(&s, "/by-service")})
			s.equal("labels", s.create(core+"pods", pod("before")).GetLabels(), "map[]")
			s.create(registration+"mutatingwebhookconfigurations", strings.Replace(injector, `url: "https://settle.invalid/inject"`, `service: {name: hook, namespace: system, path: /by-service}`, 1))
			s.equal("labels", s.create(core+"pods", pod("after")).GetLabels(), "map[by:webhook]")
		}
	})
}
