// Package controller keeps a Deployment for each Website.
package controller

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	webv1 "example.com/website/api/v1"
)

// WebsiteReconciler reconciles a Website.
type WebsiteReconciler struct {
	client.Client
	// RestartOnProbeChange plants a bug: the probe that it compares with has
	// been defaulted by the server, so a partial one never matches.
	RestartOnProbeChange bool
}

// Reconcile brings the Deployment in line with the Website.
func (r *WebsiteReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil || site.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: site.Name, Namespace: site.Namespace}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, d, func() error {
		template := &d.Spec.Template
		if d.CreationTimestamp.IsZero() {
			template.Labels = map[string]string{"website": site.Name}
			d.Spec.Selector = &metav1.LabelSelector{MatchLabels: template.Labels}
		} else if r.RestartOnProbeChange && !equality.Semantic.DeepEqual(template.Spec.Containers[0].ReadinessProbe, site.Spec.ReadinessProbe) {
			ctrl.LoggerFrom(ctx).Info("the readiness probe has changed, so restarting")
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, "example.com/restarted", time.Now().Format(time.RFC3339))
		}
		d.Spec.Replicas = site.Spec.Replicas
		template.Spec.Containers = []corev1.Container{{Name: "web", Image: site.Spec.Image, ReadinessProbe: site.Spec.ReadinessProbe}}
		return ctrl.SetControllerReference(&site, d, r.Scheme())
	})
	return ctrl.Result{}, err
}

// SetupWithManager registers the controller.
func (r *WebsiteReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&webv1.Website{}).Owns(&appsv1.Deployment{}).Complete(r)
}
