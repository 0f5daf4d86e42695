package selftest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/podutils"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/embedded"
)

// The operators in this file are correct, and each does something that a simpler rule would take for a bug.

var richServer = sync.OnceValue(func() server.Server {
	return embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{"testdata/rich-widget-crd.yaml"}})
})

func richSuite(operator sim.Operator) suite.Suite {
	return suite.Suite{Server: richServer(), Operator: operator, Samples: []string{"testdata/rich-widget.yaml"}, Install: []string{"testdata/expandable.yaml"}}
}

// byLabel makes an operator that reconciles every Widget when a child changes, since not every child has an owner.
func byLabel(body pass, watched ...client.Object) sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		b := controllerOf(mgr)
		for _, kind := range watched {
			b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) (requests []ctrl.Request) {
				var all WidgetList
				_ = mgr.GetClient().List(ctx, &all) // it fails only while the Manager stops
				for _, w := range all.Items {
					requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&w)})
				}
				slices.SortFunc(requests, func(a, b ctrl.Request) int { return strings.Compare(a.String(), b.String()) })
				return requests
			}))
		}
		return b.Complete(reconcilerOf(mgr, body))
	}}
}

// liveReader is a client that reads past the cache.
type liveReader struct {
	client.Client
	live client.Reader
}

func (c liveReader) Get(ctx context.Context, key client.ObjectKey, o client.Object, options ...client.GetOption) error {
	return c.live.Get(ctx, key, o, options...)
}

func (c liveReader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return c.live.List(ctx, list, options...)
}

// uncached makes an operator that reads everything from the server, as one should before destroying anything.
func uncached(body pass, watched ...client.Object) sim.Operator {
	return sim.Operator{Scheme: scheme, Setup: func(mgr ctrl.Manager) error {
		return byLabel(func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
			c, now := liveReader{c, mgr.GetAPIReader()}, &Widget{}
			if err := c.Get(ctx, client.ObjectKeyFromObject(w), now); err != nil || now.DeletionTimestamp != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return body(ctx, c, now)
		}, watched...).Setup(mgr)
	}}
}

// each makes the passes in turn, up to the first error.
func each(passes ...pass) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (result ctrl.Result, err error) {
		for _, p := range passes {
			if result, err = p(ctx, c, w); err != nil {
				break
			}
		}
		return result, err
	}
}

// applying makes a pass that applies one child.
func applying[T client.Object](child func(*Widget) T) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		return ctrl.Result{}, applyOwned(ctx, c, w, child(w))
	}
}

func setPhase(ctx context.Context, c client.Client, w *Widget, phase string) error {
	if w.Status.Phase == phase {
		return nil
	}
	w.Status.Phase = phase
	return c.Status().Update(ctx, w)
}

func parallelSetOf(w *Widget) *appsv1.StatefulSet {
	set := statefulSetOf(w)
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	return set
}

func setWithClaims(w *Widget, size string) *appsv1.StatefulSet {
	set := parallelSetOf(w)
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: new("expandable"),
			Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}},
		},
	}}
	return set
}

func serviceOf(w *Widget) *corev1.Service {
	return &corev1.Service{ObjectMeta: childOf(w), Spec: corev1.ServiceSpec{Selector: selectorOf(w), Ports: []corev1.ServicePort{{Port: 80}}}}
}

// keepSecret leaves the password with the data that it unlocks.
func keepSecret(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	secret := &corev1.Secret{ObjectMeta: childOf(w), Data: map[string][]byte{"password": []byte(rand.Text())}}
	if err := client.IgnoreAlreadyExists(c.Create(ctx, secret)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, setWithClaims(w, "1Gi"))
}

func shareStore(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	store := widget("store")
	store.Namespace = w.Namespace
	for _, child := range []client.Object{deploymentOf(store), serviceOf(store)} {
		if err := apply(ctx, c, child); err != nil {
			return ctrl.Result{}, err
		}
	}
	return applyDeployment(ctx, c, w)
}

// startStore makes one store for all Widgets, with the image of the first, and a Service that belongs to the store.
func startStore(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	store := widget("store")
	store.Namespace, store.Spec.Image = w.Namespace, w.Spec.Image
	set, service := deploymentOf(store), serviceOf(store)
	err := c.Get(ctx, client.ObjectKeyFromObject(set), set)
	if apierrors.IsNotFound(err) {
		err = c.Create(ctx, set)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	check(controllerutil.SetOwnerReference(set, service, scheme))
	return ctrl.Result{}, apply(ctx, c, service)
}

func withStore(own pass) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		if _, err := startStore(ctx, c, w); err != nil {
			return ctrl.Result{}, err
		}
		return own(ctx, c, w)
	}
}

func autoscalerOf(w *Widget) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: childOf(w), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: w.Name}, MaxReplicas: w.Spec.MaxReplicas,
	}}
}

func yieldToAutoscaler(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	live := deploymentOf(cloned(w))
	live.Spec.Replicas = nil
	if _, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error {
		if live.Spec.Template.Spec.Containers[0].Image = w.Spec.Image; w.Spec.MaxReplicas == 0 {
			live.Spec.Replicas = &w.Spec.Replicas
		}
		return ctrl.SetControllerReference(w, live, scheme)
	}); err != nil {
		return ctrl.Result{}, err
	}
	if w.Spec.MaxReplicas == 0 {
		return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, autoscalerOf(w)))
	}
	return ctrl.Result{}, applyOwned(ctx, c, w, autoscalerOf(w))
}

// orderedWithSidecar also passes on the server's word if the sidecar has the name of its own container.
func orderedWithSidecar(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	set := statefulSetOf(w)
	if s := w.Spec.Sidecar; s != nil {
		set.Spec.Template.Spec.Containers = append(set.Spec.Template.Spec.Containers, corev1.Container{Name: s.Name, Image: s.Image})
	}
	err := applyOwned(ctx, c, w, set)
	if err != nil && strings.Contains(err.Error(), "duplicate entries") {
		return ctrl.Result{}, setPhase(ctx, c, w, "Invalid")
	}
	return ctrl.Result{}, cmp.Or(err, setPhase(ctx, c, w, "Running"))
}

func jobOf(w *Widget, name string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: w.Namespace, Labels: selectorOf(w)}, Spec: batchv1.JobSpec{Template: templateOf(w)}}
	job.Spec.Template.Labels, job.Spec.Template.Spec.RestartPolicy = nil, corev1.RestartPolicyNever
	check(ctrl.SetControllerReference(w, job, scheme))
	return job
}

// migrateFirst makes its Deployment only once a Job has run, so a creation with a bad image gets no further.
func migrateFirst(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if w.Status.Phase != "Migrated" {
		job := jobOf(w, w.Name+"-"+digest(templateOf(w))[:6])
		err := c.Get(ctx, client.ObjectKeyFromObject(job), job)
		if apierrors.IsNotFound(err) {
			err = c.Create(ctx, job)
		}
		if err != nil || job.Status.Succeeded == 0 {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, cmp.Or(setPhase(ctx, c, w, "Migrated"), applyOwned(ctx, c, w, deploymentOf(w)))
}

// barePodByDigest compares what it asked for, and never the Pod itself.
func barePodByDigest(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	want, live := &corev1.Pod{ObjectMeta: childOf(w), Spec: templateOf(w).Spec}, &corev1.Pod{}
	want.Annotations = map[string]string{"example.com/hash": digest(want.Spec)}
	check(ctrl.SetControllerReference(w, want, scheme))
	err := c.Get(ctx, client.ObjectKeyFromObject(w), live)
	switch {
	case apierrors.IsNotFound(err):
		err = c.Create(ctx, want)
	case err == nil && live.DeletionTimestamp == nil && (live.Status.Phase == corev1.PodFailed || live.Annotations["example.com/hash"] != want.Annotations["example.com/hash"]):
		err = client.IgnoreNotFound(c.Delete(ctx, live, client.Preconditions{UID: &live.UID}))
	}
	return ctrl.Result{}, err
}

func sayFailoverReady(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if meta.SetStatusCondition(&w.Status.Conditions, metav1.Condition{Type: "FailoverReady", Status: metav1.ConditionTrue, Reason: "NoErrors"}) {
		return ctrl.Result{}, c.Status().Update(ctx, w)
	}
	return ctrl.Result{}, nil
}

var soundBad = each(applyDeployment, sayFailoverReady)

// pause makes what is missing, and changes nothing.
func pause(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	if err := c.Get(ctx, client.ObjectKeyFromObject(w), &appsv1.Deployment{}); w.Spec.Paused && !apierrors.IsNotFound(err) {
		return ctrl.Result{}, err
	}
	return applyDeployment(ctx, c, w)
}

var partition = applying(func(w *Widget) *appsv1.StatefulSet {
	set := parallelSetOf(w)
	set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &w.Spec.Partition}
	return set
})

// outdatedPods applies a set that never rolls by itself, and returns its Pods of older revisions and whether all are up.
func outdatedPods(ctx context.Context, c client.Client, w *Widget) (outdated []corev1.Pod, allUp bool, _ error) {
	set, pods := parallelSetOf(w), &corev1.PodList{}
	set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	if err := applyOwned(ctx, c, w, set); err != nil {
		return nil, false, err
	}
	set = &appsv1.StatefulSet{}
	err := errors.Join(c.Get(ctx, client.ObjectKeyFromObject(w), set), c.List(ctx, pods, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w))))
	if err != nil || set.Status.ObservedGeneration < set.Generation {
		return nil, false, err
	}
	allUp = len(pods.Items) == int(w.Spec.Replicas)
	for _, pod := range pods.Items {
		allUp = allUp && pod.DeletionTimestamp == nil && podutils.IsPodReady(&pod)
		if pod.DeletionTimestamp == nil && pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision {
			outdated = append(outdated, pod)
		}
	}
	return outdated, allUp, nil
}

func rollByHand(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	outdated, allUp, err := outdatedPods(ctx, c, w)
	for _, pod := range outdated {
		if allUp || !podutils.IsPodReady(&pod) {
			return ctrl.Result{}, client.IgnoreNotFound(c.Delete(ctx, &pod, client.Preconditions{UID: &pod.UID}))
		}
	}
	return ctrl.Result{}, err
}

// growClaims replaces the set, leaving its Pods, and patches the claims. It declines to shrink them.
// Unless it checks the claims on every pass, it patches them only in the pass that deletes the set.
func growClaims(onEveryPass bool) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var claims corev1.PersistentVolumeClaimList
		live := &appsv1.StatefulSet{}
		err := c.Get(ctx, client.ObjectKeyFromObject(w), live)
		if err := cmp.Or(client.IgnoreNotFound(err), c.List(ctx, &claims, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w)))); err != nil {
			return ctrl.Result{}, err
		}
		size, phase, grows := resource.MustParse(w.Spec.Storage), "Running", false
		if live.DeletionTimestamp != nil {
			return ctrl.Result{}, nil
		} else if err == nil {
			has := *live.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage()
			if grows = has.Cmp(size) < 0; has.Cmp(size) > 0 {
				size, phase = has, "CannotShrink"
			}
		}
		if grows {
			err = c.Delete(ctx, live, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		} else {
			err = applyOwned(ctx, c, w, setWithClaims(w, size.String()))
		}
		for _, claim := range claims.Items {
			if err == nil && (grows || onEveryPass) && claim.Spec.Resources.Requests.Storage().Cmp(size) < 0 {
				claim.Spec.Resources.Requests[corev1.ResourceStorage] = size
				err = c.Update(ctx, &claim)
			}
		}
		return ctrl.Result{}, cmp.Or(err, setPhase(ctx, c, w, phase))
	}
}

func cronJobOf(w *Widget) *batchv1.CronJob {
	return &batchv1.CronJob{ObjectMeta: childOf(w), Spec: batchv1.CronJobSpec{Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: jobOf(w, "").Spec}}}
}

var applyCronJob = applying(cronJobOf)

func jobPerSpec(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	return ctrl.Result{}, client.IgnoreAlreadyExists(c.Create(ctx, jobOf(w, w.Name+"-"+digest(templateOf(w))[:6])))
}

var randomlyNamedService = serviceNamedBy(func(*Widget) string { return rand.Text() })

func serviceNamedBy(draw func(*Widget) string) pass {
	return func(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
		var services corev1.ServiceList
		if err := c.List(ctx, &services, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w))); err != nil {
			return ctrl.Result{}, err
		}
		service := serviceOf(w)
		if service.Name, service.Labels = "svc-"+strings.ToLower(draw(w)[:8]), selectorOf(w); len(services.Items) > 0 {
			service.Name = services.Items[0].Name
		}
		return ctrl.Result{}, cmp.Or(applyOwned(ctx, c, w, service), applyOwned(ctx, c, w, deploymentOf(w)))
	}
}

func expose(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	service := serviceOf(w)
	if _, err := applyDeployment(ctx, c, w); err != nil || w.Spec.Expose == "" {
		return ctrl.Result{}, cmp.Or(err, client.IgnoreNotFound(c.Delete(ctx, service)))
	}
	service.Spec.Type = w.Spec.Expose
	return ctrl.Result{}, applyOwned(ctx, c, w, service)
}

var restartOnGreeting = applying(func(w *Widget) *appsv1.Deployment {
	d := deploymentOf(w)
	d.Spec.Template.Annotations = map[string]string{"example.com/restart": digest(w.Spec.Greeting)}
	return d
})

func mountConfig(template *corev1.PodTemplateSpec, name string) {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}
	template.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{ConfigMap: source}}}
	template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/etc/app"}}
}

// immutableConfig names each ConfigMap after its content, and deletes the others.
func immutableConfig(ctx context.Context, c client.Client, w *Widget) (ctrl.Result, error) {
	config := &corev1.ConfigMap{ObjectMeta: childOf(w), Immutable: new(true), Data: map[string]string{"greeting": w.Spec.Greeting}}
	config.Name, config.Labels = w.Name+"-"+digest(config.Data), selectorOf(w)
	d, all := deploymentOf(w), &corev1.ConfigMapList{}
	mountConfig(&d.Spec.Template, config.Name)
	err := cmp.Or(applyOwned(ctx, c, w, config), applyOwned(ctx, c, w, d), c.List(ctx, all, client.InNamespace(w.Namespace), client.MatchingLabels(selectorOf(w))))
	for _, old := range all.Items {
		if err == nil && old.Name != config.Name {
			err = client.IgnoreNotFound(c.Delete(ctx, &old))
		}
	}
	return ctrl.Result{}, err
}

// listPeers keeps a mounted file of peers, and may restart the Pods by a digest of the whole spec.
func listPeers(restarts bool) pass {
	return each(applying(func(w *Widget) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"peers": fmt.Sprintf("%s-{0..%d}", w.Name, w.Spec.Replicas-1)}}
	}), applying(func(w *Widget) *appsv1.StatefulSet {
		set := parallelSetOf(w)
		if mountConfig(&set.Spec.Template, w.Name); restarts {
			set.Spec.Template.Annotations = map[string]string{"example.com/spec-hash": digest(w.Spec)}
		}
		return set
	}))
}

var stampGeneration = each(applying(func(w *Widget) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: childOf(w), Data: map[string]string{"app.conf": fmt.Sprintf("# generation %d\ngreeting = %s", w.Generation, w.Spec.Greeting)}}
}), applying(func(w *Widget) *appsv1.Deployment {
	d := deploymentOf(w)
	d.Annotations = map[string]string{"example.com/generation": fmt.Sprint(w.Generation)}
	return d
}))
