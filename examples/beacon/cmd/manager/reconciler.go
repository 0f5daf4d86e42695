package main

import (
	"context"
	"sort"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The bugs that --defect switches on.
const (
	restartLoop = "restart-loop"
	mapOrder    = "map-order"
)

const (
	// renewAfter is in days. A Pod gets its certificate when it starts, so renewing one takes a restart.
	renewAfter = 20
	renewedAt  = "example.com/renewed-at"
	port       = 8443
)

// writing lets one reconcile write at a time.
var writing sync.Mutex

type reconciler struct {
	client.Client
	config           *rest.Config
	registry, defect string
	verify           bool
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	beacon := newBeacon()
	if err := r.Get(ctx, request.NamespacedName, beacon); err != nil || beacon.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	data, _ := beacon.MarshalJSON() // it was just decoded
	spec, err := specOf(data)
	if err != nil {
		return ctrl.Result{}, err
	}
	name := metav1.ObjectMeta{Name: request.Name, Namespace: request.Namespace}
	deployment := &appsv1.Deployment{ObjectMeta: name}
	if err := r.Get(ctx, request.NamespacedName, deployment); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	renewed, next := r.renewal(beacon, deployment.Spec.Template.Annotations[renewedAt])
	labels := map[string]string{"beacon": request.Name}
	err = r.apply(ctx, beacon, &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: name,
		Spec: appsv1.DeploymentSpec{Replicas: &spec.Replicas, Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: renewed},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "beacon", Image: r.registry + "/beacon:" + spec.Version, Env: r.variables(spec)}}},
		}},
	}, &corev1.Service{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: name,
		Spec: corev1.ServiceSpec{Selector: labels, Ports: []corev1.ServicePort{{Port: port, Protocol: corev1.ProtocolTCP}}},
	})
	if err == nil && r.verify && deployment.Status.ReadyReplicas > 0 {
		err = r.identify(ctx, beacon, labels)
	}
	return ctrl.Result{RequeueAfter: next}, err
}

// renewal returns the template's annotations, and how long its certificates are still good.
func (r *reconciler) renewal(beacon metav1.Object, stamp string) (map[string]string, time.Duration) {
	life := renewAfter * 24 * time.Hour
	if r.defect == restartLoop {
		life = renewAfter * time.Minute
	}
	last, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		last = beacon.GetCreationTimestamp().Time
	}
	if time.Since(last) >= life {
		last, stamp = time.Now(), time.Now().Format(time.RFC3339)
	}
	if stamp == "" {
		return nil, life - time.Since(last)
	}
	return map[string]string{renewedAt: stamp}, life - time.Since(last)
}

func (r *reconciler) variables(spec beaconSpec) (env []corev1.EnvVar) {
	for name, value := range spec.Env {
		env = append(env, corev1.EnvVar{Name: name, Value: value})
	}
	if r.defect != mapOrder {
		sort.Slice(env, func(i, j int) bool { return env[i].Name < env[j].Name })
	}
	return env
}

func (r *reconciler) apply(ctx context.Context, beacon *unstructured.Unstructured, children ...client.Object) error {
	writing.Lock()
	defer writing.Unlock()
	for _, child := range children {
		if err := ctrl.SetControllerReference(beacon, child, r.Scheme()); err != nil {
			return err
		}
		if err := r.Patch(ctx, child, client.Apply, client.FieldOwner("beacon"), client.ForceOwnership); err != nil {
			return err
		}
	}
	return nil
}
