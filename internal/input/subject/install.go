package subject

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/base/object"
)

// AddInstallation makes rendered manifests present in every case. It leaves out
// the operator's own Deployments, which it returns, and kinds that belong to
// other add-ons. Namespaces that the manifests take for granted are added.
func (s *Subject) AddInstallation(files []Sample) (own []*appsv1.Deployment, _ error) {
	var all, kept []*unstructured.Unstructured
	for _, file := range files {
		for _, o := range file.Objects {
			if slices.ContainsFunc(o.GetOwnerReferences(), s.makesChildren) {
				s.Skipped = append(s.Skipped, fmt.Sprintf("%s: %s %s is not installed: it is the dump of a child", file.File, o.GetKind(), o.GetName()))
			} else {
				all = append(all, undumped(o))
			}
		}
	}
	defined := map[schema.GroupKind]bool{}
	for _, o := range all {
		if o.GetKind() == "CustomResourceDefinition" {
			defined[object.DefinedKind(o)] = true
		}
	}
	var groups []string
	for _, crd := range s.CRDs {
		groups = append(groups, crd.Spec.Group)
	}
	accounts, namespaces := operatorAccounts(all, groups), map[string]bool{}
	for _, o := range all {
		kind := o.GroupVersionKind()
		switch {
		case kind.Kind == "CustomResourceDefinition" && s.hasCRD(object.DefinedKind(o)):
			continue
		case kind.Kind != "CustomResourceDefinition" && !native.Scheme.IsGroupRegistered(kind.Group) && !s.IsCustom(o) && !defined[kind.GroupKind()]:
			s.Skipped = append(s.Skipped, fmt.Sprintf("%s %s is not installed: there is no CRD for it", kind.GroupKind(), o.GetName()))
			continue
		case kind.GroupKind() == schema.GroupKind{Group: appsv1.GroupName, Kind: "Deployment"}:
			d := &appsv1.Deployment{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, d); err != nil {
				return nil, fmt.Errorf("the manifest of Deployment %s: %w", o.GetName(), err)
			}
			d.Namespace = cmp.Or(d.Namespace, metav1.NamespaceDefault)
			// kubebuilder's label or name also marks one whose role is missing or misnamed.
			if accounts[d.Namespace+"/"+cmp.Or(d.Spec.Template.Spec.ServiceAccountName, "default")] ||
				d.Labels["control-plane"] == "controller-manager" || strings.HasSuffix(d.Name, "controller-manager") {
				own, namespaces[d.Namespace] = append(own, d), true
				continue
			}
		case isWebhookConfiguration(o):
			o = withoutAuthorities(o)
		}
		kept, namespaces[o.GetNamespace()] = append(kept, o), true
	}
	for name := range namespaces {
		if name != "" && name != metav1.NamespaceDefault && !strings.HasPrefix(name, "kube-") &&
			!slices.ContainsFunc(kept, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Namespace" && o.GetName() == name }) {
			kept = append(kept, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}})
		}
	}
	slices.SortStableFunc(kept, compareForInstalling)
	s.Installed = append(s.Installed, kept...)
	return own, nil
}

// CRDsIn returns the CRDs among the objects of files.
func CRDsIn(files []Sample) (crds []*apiextensionsv1.CustomResourceDefinition, _ error) {
	for _, file := range files {
		for _, o := range file.Objects {
			if o.GetKind() != "CustomResourceDefinition" {
				continue
			}
			if version := apiextensionsv1.SchemeGroupVersion.String(); o.GetAPIVersion() != version {
				return nil, fmt.Errorf("%s: CRD %s has apiVersion %.63q, but only %s is served", file.File, o.GetName(), o.GetAPIVersion(), version)
			}
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(undumped(o).Object, crd); err != nil {
				return nil, fmt.Errorf("%s: CRD %s: %w", file.File, o.GetName(), err)
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// compareForInstalling puts namespaces first, and webhooks last: the operator does not run yet.
func compareForInstalling(a, b *unstructured.Unstructured) int {
	rank := func(o *unstructured.Unstructured) string {
		switch {
		case o.GetKind() == "Namespace":
			return "0" + o.GetName()
		case o.GetKind() == "CustomResourceDefinition":
			return "1"
		case isWebhookConfiguration(o):
			return "3"
		}
		return "2"
	}
	return cmp.Compare(rank(a), rank(b))
}

// makesChildren reports whether an owner is a custom resource or a built-in workload, whose children a run makes anew.
func (s *Subject) makesChildren(owner metav1.OwnerReference) bool {
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	return s.hasCRD(kind) || kind.Group == appsv1.GroupName
}

// undumped returns o without what a server added to it, which no server would take back.
func undumped(o *unstructured.Unstructured) *unstructured.Unstructured {
	if !object.New(o.Object, 0).IsDump() {
		return o
	}
	clean := object.New(o.DeepCopy().Object, 0)
	clean.Strip()
	delete(clean.Object, "status")
	return clean.Unstructured
}

func isWebhookConfiguration(o *unstructured.Unstructured) bool {
	return o.GetKind() == "MutatingWebhookConfiguration" || o.GetKind() == "ValidatingWebhookConfiguration"
}

// withoutAuthorities drops each caBundle, which is often a placeholder.
func withoutAuthorities(o *unstructured.Unstructured) *unstructured.Unstructured {
	o = o.DeepCopy()
	webhooks, _ := o.Object["webhooks"].([]any)
	for _, webhook := range webhooks {
		if fields, ok := webhook.(map[string]any); ok {
			unstructured.RemoveNestedField(fields, "clientConfig", "caBundle")
		}
	}
	return o
}

// operatorAccounts returns, as namespace/name, the ServiceAccounts that may act
// on the custom resources. A Deployment that runs as one is the operator.
func operatorAccounts(objects []*unstructured.Unstructured, groups []string) map[string]bool {
	coversCustom := func(rule rbacv1.PolicyRule) bool {
		return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return group == rbacv1.APIGroupAll || slices.Contains(groups, group) })
	}
	roles, accounts := map[string]bool{"cluster-admin": true}, map[string]bool{}
	for _, o := range objects {
		var role rbacv1.ClusterRole
		if strings.HasSuffix(o.GetKind(), "Role") && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &role) == nil &&
			(role.AggregationRule != nil || slices.ContainsFunc(role.Rules, coversCustom)) {
			roles[role.Name] = true
		}
	}
	for _, o := range objects {
		var binding rbacv1.RoleBinding
		if !strings.HasSuffix(o.GetKind(), "RoleBinding") || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &binding) != nil || !roles[binding.RoleRef.Name] {
			continue
		}
		for _, bound := range binding.Subjects {
			if bound.Kind == rbacv1.ServiceAccountKind {
				accounts[cmp.Or(bound.Namespace, binding.Namespace, metav1.NamespaceDefault)+"/"+bound.Name] = true
			}
		}
	}
	return accounts
}

// RunsOperator reports whether manifests have a Deployment, and an account that may act on the resources of these API groups.
func RunsOperator(files []Sample, groups []string) bool {
	var all []*unstructured.Unstructured
	for _, file := range files {
		all = append(all, file.Objects...)
	}
	return slices.ContainsFunc(all, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Deployment" }) && len(operatorAccounts(all, groups)) > 0
}
