package jenkins

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (p *pass) accountName() string { return "jenkins-operator-" + p.jenkins.Name }

func (p *pass) syncAccount(ctx context.Context) error {
	name, account, role := p.accountName(), &corev1.ServiceAccount{}, &rbacv1.Role{}
	err := p.ensure(ctx, name, account, func() { setUserMetadata(&account.ObjectMeta, nil, p.spec.ServiceAccount.Annotations) })
	if err != nil {
		return err
	}
	var roleExisted bool
	err = p.ensure(ctx, name, role, func() {
		roleExisted = role.ResourceVersion != ""
		// Jenkins runs its agents as Pods.
		role.Rules = []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"pods", "pods/exec"}, Verbs: []string{"get", "list", "watch", "create", "delete"}},
			{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}},
		}
	})
	if err != nil {
		return err
	}

	wanted := map[string]rbacv1.RoleRef{name: {APIGroup: rbacv1.GroupName, Kind: "Role", Name: name}}
	for _, ref := range p.spec.Roles {
		infix := "-r-"
		if ref.Kind == "ClusterRole" {
			infix = "-cr-"
		}
		wanted[name+infix+ref.Name] = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: ref.Kind, Name: ref.Name}
	}
	for _, bindingName := range slices.Sorted(maps.Keys(wanted)) {
		if p.defects[pairedCreates] && roleExisted && bindingName == name {
			continue
		}
		binding := &rbacv1.RoleBinding{}
		err := p.ensure(ctx, bindingName, binding, func() {
			binding.RoleRef = wanted[bindingName]
			binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: p.jenkins.Namespace, Name: name}}
		})
		if err != nil {
			return err
		}
	}
	return p.pruneBindings(ctx, wanted)
}

func (p *pass) pruneBindings(ctx context.Context, wanted map[string]rbacv1.RoleRef) error {
	var list rbacv1.RoleBindingList
	if err := p.client.List(ctx, &list, client.InNamespace(p.jenkins.Namespace)); err != nil {
		return err
	}
	slices.SortFunc(list.Items, func(a, b rbacv1.RoleBinding) int { return cmp.Compare(a.Name, b.Name) })
	for _, binding := range list.Items {
		if _, ok := wanted[binding.Name]; ok || binding.DeletionTimestamp != nil || !metav1.IsControlledBy(&binding, p.jenkins) {
			continue
		}
		if err := p.confirm(ctx); err != nil {
			return err
		}
		if err := p.delete(ctx, &binding); err != nil {
			return err
		}
	}
	return nil
}
