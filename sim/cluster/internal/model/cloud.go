package model

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

const (
	cloudAnnotation = "cloud.example/endpoint-groups"
	balancerCleanup = "service.kubernetes.io/load-balancer-cleanup"
	cloudTime       = 2 * time.Second
)

// Cloud annotates every Service, and gives one of the type LoadBalancer a finalizer and an address.
type Cloud struct{ actor }

// NewCloud returns the cloud controller of one run.
func NewCloud(h *guest.World) Cloud { return Cloud{newActor(h, "cloud-controller")} }

// Observe reacts to Services.
func (c Cloud) Observe(change trace.Change) {
	if _, is := change.Object.Object.(*corev1.Service); is {
		c.visit(change.Object, time.Now().Add(cloudTime), c.sync)
	}
}

func (c Cloud) sync(o trace.Object) {
	service := o.DeepCopyObject().(*corev1.Service)
	services := c.core().Services(service.Namespace)
	balanced := service.Spec.Type == corev1.ServiceTypeLoadBalancer && service.Spec.LoadBalancerClass == nil && service.DeletionTimestamp == nil
	switch {
	case balanced != slices.Contains(service.Finalizers, balancerCleanup) || service.Annotations[cloudAnnotation] == "" && service.DeletionTimestamp == nil:
		metav1.SetMetaDataAnnotation(&service.ObjectMeta, cloudAnnotation, "true")
		if service.Finalizers = slices.DeleteFunc(service.Finalizers, func(f string) bool { return f == balancerCleanup }); balanced {
			service.Finalizers = append(service.Finalizers, balancerCleanup)
		}
		_, _ = services.Update(c.Context, service, metav1.UpdateOptions{})
	case balanced && len(service.Status.LoadBalancer.Ingress) == 0:
		// The name decides the address, so that all runs agree on what an operator copies it into.
		sum := sha256.Sum256([]byte(service.Namespace + "/" + service.Name))
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: fmt.Sprintf("239.90.%d.%d", sum[0], sum[1])}}
		_, _ = services.UpdateStatus(c.Context, service, metav1.UpdateOptions{})
	}
}
