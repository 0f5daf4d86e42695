package sim

import (
	"encoding/json"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// statusDelay is how long another project's controller takes over a resource.
const statusDelay = time.Second

// startActors runs the parts of the model that write to the API.
func (w *world) startActors() error {
	app := w.Operator.Application
	if app.Started == nil && app.Status == nil {
		return nil
	}
	c, err := client.New(host.RESTConfig(directTransport{w, applicationActor}), client.Options{Scheme: w.Operator.Scheme, Mapper: w.discovery.mapper})
	if err != nil {
		return err
	}
	timers, started, seen := sched.NewTimers(w.scheduler, applicationActor), map[types.UID]bool{}, 0
	w.scheduler.Add(func(agenda *sched.Agenda) bool {
		act := func(o trace.Object, after time.Duration, do func() error) {
			what, due := o.GetObjectKind().GroupVersionKind().Kind+" "+o.GetName(), agenda.Now.Add(after)
			agenda.Await(due)
			timers.At(o.GetNamespace()+"/"+what, due, func() {
				if err := do(); err != nil {
					w.interrupt(&Unrest{Cause: Busy, Detail: "the model of " + what + " failed: " + err.Error()})
				}
			})
		}
		for ; seen < len(w.store.History); seen++ {
			change := w.store.History[seen]
			switch o := change.Object.Object.(type) {
			case *corev1.Pod:
				if app.Started != nil && o.Status.Phase == corev1.PodRunning && !started[o.UID] {
					started[o.UID] = true
					act(change.Object, latency, func() error { return app.Started(w.ctx, c, o) })
				}
			case *unstructured.Unstructured:
				old, _ := change.Old.(*unstructured.Unstructured)
				if app.Status != nil && change.Creator == trace.Operator && (old == nil || !reflect.DeepEqual(old.Object["spec"], o.Object["spec"])) {
					act(change.Object, statusDelay, func() error { return w.giveStatus(c, o.DeepCopy()) })
				}
			}
		}
		return true
	})
	return nil
}

func (w *world) giveStatus(c client.Client, o *unstructured.Unstructured) error {
	status, err := w.Operator.Application.Status(o)
	if status == nil || err != nil {
		return err
	}
	data, err := json.Marshal(map[string]any{"status": status})
	if err != nil {
		return err
	}
	patch := client.RawPatch(types.MergePatchType, data)
	if err = c.Status().Patch(w.ctx, o, patch); apierrors.IsNotFound(err) {
		err = c.Patch(w.ctx, o, patch) // it is gone, or its kind has no subresource for the status
	}
	return client.IgnoreNotFound(err)
}
