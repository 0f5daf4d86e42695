package rbg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

// errSuperseded ends a pass quietly: the watch will bring the newer group.
var errSuperseded = errors.New("the cached group is out of date")

// confirm comes before each write, so that an old cache cannot bring back an old spec.
func (p *pass) confirm(ctx context.Context) error {
	if p.confirmed {
		return nil
	}
	var live v1alpha1.RoleBasedGroup
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(p.group), &live); client.IgnoreNotFound(err) != nil {
		return err
	}
	if live.UID != p.group.UID || live.Generation != p.group.Generation || live.DeletionTimestamp != nil {
		return errSuperseded
	}
	p.confirmed = true
	return nil
}

// load reads the named child, or leaves it empty but for its name.
func (p *pass) load(ctx context.Context, name string, child client.Object) error {
	child.SetNamespace(p.group.Namespace)
	child.SetName(name)
	if err := p.client.Get(ctx, client.ObjectKeyFromObject(child), child); err != nil {
		return client.IgnoreNotFound(err)
	}
	if owner := metav1.GetControllerOf(child); owner != nil && owner.UID != p.group.UID {
		return fmt.Errorf("%s belongs to another %s, %s", name, owner.Kind, owner.Name)
	}
	return nil
}

func exists(child client.Object) bool { return child.GetResourceVersion() != "" }

// save writes child if it differs from what was loaded. It updates rather than
// applies, because apply keeps defaults that belonged to an earlier template.
func (p *pass) save(ctx context.Context, loaded, child client.Object) error {
	if child.GetDeletionTimestamp() != nil {
		return nil
	}
	if !metav1.IsControlledBy(child, p.group) {
		if exists(child) {
			p.confirmed = false // A deletion may have orphaned it just now.
		}
		if err := controllerutil.SetControllerReference(p.group, child, p.client.Scheme()); err != nil {
			return err
		}
	}
	if equality.Semantic.DeepEqual(loaded, child) {
		return nil
	}
	if err := p.confirm(ctx); err != nil {
		return err
	}
	if exists(child) {
		return p.client.Update(ctx, child)
	}
	err := p.client.Create(ctx, child)
	if _, history := child.(*appsv1.ControllerRevision); err == nil && !history {
		p.again = creationFollowUp
	}
	return err
}

func (p *pass) remove(ctx context.Context, child client.Object) error {
	if err := p.confirm(ctx); err != nil {
		return err
	}
	seen := client.Preconditions{UID: ptr.To(child.GetUID()), ResourceVersion: ptr.To(child.GetResourceVersion())}
	return client.IgnoreNotFound(p.client.Delete(ctx, child, seen))
}

// owned returns the group's children of one kind, by name.
func (p *pass) owned(ctx context.Context, list client.ObjectList) ([]client.Object, error) {
	if err := p.client.List(ctx, list, client.InNamespace(p.group.Namespace)); err != nil {
		return nil, err
	}
	var children []client.Object
	err := meta.EachListItem(list, func(item runtime.Object) error {
		if child := item.(client.Object); metav1.IsControlledBy(child, p.group) && child.GetDeletionTimestamp() == nil {
			children = append(children, child)
		}
		return nil
	})
	slices.SortFunc(children, func(a, b client.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return children, err
}

// prune removes the children of roles that are gone or have changed kind.
func (p *pass) prune(ctx context.Context) error {
	for _, kind := range []struct {
		list     client.ObjectList
		name     func(*v1alpha1.Role) string
		unusedBy string
	}{
		{&appsv1.StatefulSetList{}, p.workloadName, kindDeployment},
		{&appsv1.DeploymentList{}, p.workloadName, kindStatefulSet},
		{&corev1.ServiceList{}, p.serviceName, kindDeployment},
		{&corev1.ConfigMapList{}, p.workloadName, ""},
	} {
		children, err := p.owned(ctx, kind.list)
		if err != nil {
			return err
		}
		for _, child := range children {
			wanted := slices.ContainsFunc(p.group.Spec.Roles, func(role v1alpha1.Role) bool {
				return kind.name(&role) == child.GetName() && (role.Workload.Kind != kind.unusedBy || !supported(&role))
			})
			if wanted {
				continue
			}
			if err := p.remove(ctx, child); err != nil {
				return err
			}
		}
	}
	return nil
}
