package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/remotecommand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// The test binary is also an operator, when started as "BINARY widget HABIT".
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "widget" {
		fmt.Fprintln(os.Stderr, runWidgets(os.Args[2]))
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(binaries)
	os.Exit(code)
}

func runWidgets(habit string) error {
	signal.Ignore(syscall.SIGTERM)
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	image := os.Getenv("WIDGET_IMAGE")
	if image == "" {
		return errors.New("WIDGET_IMAGE must be set")
	}
	port, _ := strconv.Atoi(os.Getenv("SETTLE_WEBHOOK_PORT"))
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Metrics: metricsserver.Options{BindAddress: "0"}, WebhookServer: webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port}),
	})
	if err != nil {
		return err
	}
	if habit == "pauses" {
		// It watches something else long before it watches its own resource.
		watch, err := kubernetes.NewForConfigOrDie(mgr.GetConfig()).CoreV1().Secrets("").Watch(context.Background(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		defer watch.Stop()
		time.Sleep(time.Second)
	}
	if err := setupWidgets(mgr, image, habit); err != nil {
		return err
	}
	return mgr.Start(context.Background())
}

// widgets runs a Pod for each Widget and, once that is ready, writes what it learns to a ConfigMap.
type widgets struct {
	ctrl.Manager
	image, habit string
	firstSeen    map[string]time.Time
}

func newWidget() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
}

func setupWidgets(mgr ctrl.Manager, image, habit string) error {
	mgr.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, r admission.Request) admission.Response {
		if err := mgr.GetAPIReader().List(ctx, &corev1.PodList{}); err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		return admission.ValidationResponse(!bytes.Contains(r.Object.Raw, []byte("huge")), "no room for it")
	})})
	mgr.GetWebhookServer().Register("/convert", http.HandlerFunc(convertWidgets))
	return ctrl.NewControllerManagedBy(mgr).For(newWidget()).Owns(&corev1.Pod{}).Owns(&corev1.ConfigMap{}).
		Complete(&widgets{mgr, image, habit, map[string]time.Time{}})
}

func (w *widgets) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	widget := newWidget()
	if err := w.GetCache().Get(ctx, request.NamespacedName, widget); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	size, _, _ := unstructured.NestedString(widget.Object, "spec", "size")
	if _, seen := w.firstSeen[size]; !seen {
		w.firstSeen[size] = time.Now()
	}
	switch early := time.Second - time.Since(w.firstSeen[size]); {
	case w.habit == "panics":
		panic("out of widgets")
	case w.habit == "quits":
		fmt.Println("giving up on widgets")
		os.Exit(3)
	case w.habit == "objects" && size == "large":
		_ = w.GetClient().Delete(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "legacy", Namespace: request.Namespace}})
		return ctrl.Result{}, errors.New("large is out of stock")
	case w.habit == "dawdles" && size == "large" && early > 0:
		return ctrl.Result{RequeueAfter: early}, nil
	}
	name := metav1.ObjectMeta{Name: request.Name, Namespace: request.Namespace}
	pod, service, facts := &corev1.Pod{ObjectMeta: name}, &corev1.Service{ObjectMeta: name}, &corev1.ConfigMap{ObjectMeta: name}
	write := func(o client.Object, fill func() error) error {
		_, err := controllerutil.CreateOrUpdate(ctx, w.GetClient(), o, func() error {
			return errors.Join(fill(), ctrl.SetControllerReference(widget, o, w.GetScheme()))
		})
		return err
	}
	err := write(pod, func() error {
		if pod.UID == "" {
			pod.Spec.Containers = []corev1.Container{{Name: "main", Image: w.image}}
			if w.habit == "clashes" {
				pod.Spec.Containers[0].Name, pod.Spec.InitContainers = "small", []corev1.Container{{Name: size, Image: w.image}}
			}
		}
		return nil
	})
	if err != nil && w.habit == "clashes" {
		w.GetEventRecorder("widgets").Eventf(widget, nil, corev1.EventTypeWarning, "Invalid", "Create", "%v", err)
		return ctrl.Result{}, nil
	}
	if err == nil && w.habit == "pauses" {
		time.Sleep(50 * time.Millisecond) // as for an informer that has to fill
		err = write(facts, func() error { return nil })
	}
	if err == nil && w.habit == "shuffles" {
		err = write(service, func() error {
			for _, i := range rand.Perm(5)[len(service.Spec.Ports):] {
				service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: fmt.Sprint("port-", i), Port: int32(80 + i)})
			}
			return nil
		})
	}
	if err != nil || len(pod.Status.ContainerStatuses) == 0 || !pod.Status.ContainerStatuses[0].Ready {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, write(facts, func() error {
		facts.Data = map[string]string{"size": size}
		switch w.habit {
		case "fidgets":
			facts.Data["at"] = time.Now().Format(time.RFC3339Nano)
		case "dials":
			// The words of a real dial, since a test must send nothing to the machine's network.
			return &net.OpError{Op: "dial", Net: "tcp", Addr: &net.TCPAddr{IP: net.ParseIP(pod.Status.PodIP), Port: 6379}, Err: os.NewSyscallError("connect", syscall.ENETUNREACH)}
		case "asks":
			return w.ask(ctx, pod, facts.Data)
		}
		return nil
	})
}

func (w *widgets) ask(ctx context.Context, pod *corev1.Pod, facts map[string]string) error {
	age := time.Since(pod.CreationTimestamp.Time)
	facts["young"] = strconv.FormatBool(age >= 0 && age < 10*time.Minute)
	api := kubernetes.NewForConfigOrDie(w.GetConfig()).CoreV1()
	logs, logErr := api.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
	facts["logs"] = string(logs)

	url := api.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		Param("command", "widgetctl").Param("command", "role").Param("stdout", "true").URL()
	var stdout strings.Builder
	executor, execErr := remotecommand.NewSPDYExecutor(w.GetConfig(), http.MethodPost, url)
	if execErr == nil {
		execErr = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &stdout})
	}
	facts["exec"] = stdout.String()

	response, httpErr := http.Get("http://" + pod.Status.PodIP + ":8080/health")
	if httpErr == nil {
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		facts["http"] = string(body)
	}
	return errors.Join(logErr, execErr, httpErr)
}
