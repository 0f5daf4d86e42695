package selftest

import (
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/cluster"
)

const taskTemplate = "template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}"

func TestAJobGoesAfterItsTimeToLive(t *testing.T) {
	run := start(t, idleOperator)
	succeed(t, run.Apply(objectFrom("{apiVersion: batch/v1, kind: Job, metadata: {name: task}, spec: {ttlSecondsAfterFinished: 100, "+taskTemplate+"}}")))
	succeed(t, run.Advance(time.Minute))
	equal(t, "completions", only[*batchv1.Job](t, run).Status.Succeeded, 1)
	succeed(t, run.Settle())
	equal(t, "Jobs and Pods", count[*batchv1.Job](run)+count[*corev1.Pod](run), 0)
}

func TestACronJobRunsOnlyWhileTimeIsAdvanced(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, objectFrom("{apiVersion: batch/v1, kind: CronJob, metadata: {name: task}, spec: {schedule: '0 * * * *', jobTemplate: {spec: {"+taskTemplate+"}}}}"))
	succeed(t, run.Settle())
	equal(t, "Jobs after more than an hour at rest", count[*batchv1.Job](run), 0)
	succeed(t, run.Advance(time.Hour))
	equal(t, "the Job that was missed, and the next", count[*batchv1.Job](run), 2)
	equal(t, "a success is noted", only[*batchv1.CronJob](t, run).Status.LastSuccessfulTime != nil, true)
}

func TestTheRootCAIsPublishedAndRepaired(t *testing.T) {
	run, ca := start(t, idleOperator), &corev1.ConfigMap{}
	for range 2 {
		succeed(t, run.Client().Get(background, client.ObjectKey{Namespace: "default", Name: "kube-root-ca.crt"}, ca))
		equal(t, "a certificate", x509.NewCertPool().AppendCertsFromPEM([]byte(ca.Data["ca.crt"])), true)
		succeed(t, run.Client().Delete(background, ca))
		succeed(t, run.Settle())
	}
}

func TestANamespaceKeepsOthersFinalizers(t *testing.T) {
	run := start(t, idleOperator)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}, Spec: corev1.NamespaceSpec{Finalizers: []corev1.FinalizerName{"example.com/tenant"}}}
	applyAndSettle(t, run, namespace)
	succeed(t, run.Client().Delete(background, namespace))
	succeed(t, run.Settle())
	succeed(t, run.Client().Get(background, client.ObjectKeyFromObject(namespace), namespace))
	equal(t, "finalizers", namespace.Spec.Finalizers, []corev1.FinalizerName{"example.com/tenant"})
}

func TestTheCloudTendsALoadBalancer(t *testing.T) {
	run := start(t, idleOperator, must(cluster.Named("cloud-services")))
	applyAndSettle(t, run, objectFrom("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}"))
	service := only[*corev1.Service](t, run)
	says(t, fmt.Sprint(service.Finalizers, service.Annotations, service.Status.LoadBalancer.Ingress[0].IP), "load-balancer-cleanup", "cloud.example/", "239.90.")
	succeed(t, run.Client().Delete(background, service))
	equal(t, "Services at first", count[*corev1.Service](run), 1)
	succeed(t, run.Settle())
	equal(t, "Services at rest", count[*corev1.Service](run), 0)
}
