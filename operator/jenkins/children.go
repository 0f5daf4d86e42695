package jenkins

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

// These list the user's keys on a child, so that a removed one can be told from another writer's.
const (
	userLabelsAnnotation      = "jenkins.io/user-labels"
	userAnnotationsAnnotation = "jenkins.io/user-annotations"
)

// errStale ends a pass quietly: the event that updates the cache starts the next.
var errStale = errors.New("the cache is behind the server")

func (p *pass) name(part string) string { return "jenkins-operator-" + part + "-" + p.jenkins.Name }

func (p *pass) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: p.jenkins.Namespace, Name: name}
}

func (p *pass) labels() map[string]string {
	return map[string]string{"app": "jenkins-operator", "jenkins-cr": p.jenkins.Name}
}

// confirm checks the cached instance against the server, once in a pass that writes.
func (p *pass) confirm(ctx context.Context) error {
	if !p.confirmed {
		live := &v1alpha2.Jenkins{}
		if err := p.live.Get(ctx, p.key(p.jenkins.Name), live); client.IgnoreNotFound(err) != nil {
			return err
		}
		p.confirmed = live.ResourceVersion == p.jenkins.ResourceVersion
	}
	if !p.confirmed {
		return errStale
	}
	return nil
}

// ensure creates or updates the named child, if shape changes it.
func (p *pass) ensure(ctx context.Context, name string, child client.Object, shape func()) error {
	if err := p.client.Get(ctx, p.key(name), child); client.IgnoreNotFound(err) != nil {
		return err
	}
	child.SetNamespace(p.jenkins.Namespace)
	child.SetName(name)
	return p.write(ctx, child, shape)
}

func (p *pass) checkOwner(child client.Object) error {
	switch owner := metav1.GetControllerOf(child); {
	case owner == nil || owner.UID == p.jenkins.UID:
		return nil
	case owner.Name == p.jenkins.Name:
		return fmt.Errorf("%s is still controlled by an earlier %s of this name", child.GetName(), owner.Kind)
	default:
		p.again = refusalRetry
		return invalid("the name %s is taken by the %s %s", child.GetName(), owner.Kind, owner.Name)
	}
}

func (p *pass) write(ctx context.Context, child client.Object, shape func()) error {
	if err := p.checkOwner(child); err != nil {
		return err
	}
	before, absent := child.DeepCopyObject(), child.GetResourceVersion() == ""
	if !absent && !metav1.IsControlledBy(child, p.jenkins) {
		p.confirmed = false // Never take back what a deletion has just orphaned.
	}
	shape()
	child.SetLabels(labels.Merge(child.GetLabels(), p.labels()))
	if err := controllerutil.SetControllerReference(p.jenkins, child, p.client.Scheme()); err != nil {
		return err
	}
	if child.GetDeletionTimestamp() != nil || equality.Semantic.DeepEqual(before, child) {
		return nil
	}
	if err := p.confirm(ctx); err != nil {
		return err
	}
	if absent {
		p.again = creationFollowUp
		return p.client.Create(ctx, child)
	}
	return p.client.Update(ctx, child)
}

func (p *pass) delete(ctx context.Context, child client.Object) error {
	return client.IgnoreNotFound(p.client.Delete(ctx, child, client.Preconditions{UID: ptr.To(child.GetUID())}))
}

// setUserMetadata replaces the user's labels and annotations, and keeps everyone else's.
func setUserMetadata(child *metav1.ObjectMeta, userLabels, userAnnotations map[string]string) {
	replace := func(live, wanted map[string]string, record string) map[string]string {
		for key := range strings.FieldsSeq(child.Annotations[record]) {
			delete(live, key)
		}
		return labels.Merge(live, wanted)
	}
	record := func(wanted map[string]string, record string) {
		delete(child.Annotations, record)
		if len(wanted) > 0 {
			child.Annotations[record] = strings.Join(slices.Sorted(maps.Keys(wanted)), " ")
		}
	}
	child.Labels = replace(child.Labels, userLabels, userLabelsAnnotation)
	child.Annotations = replace(child.Annotations, userAnnotations, userAnnotationsAnnotation)
	record(userLabels, userLabelsAnnotation)
	record(userAnnotations, userAnnotationsAnnotation)
}
