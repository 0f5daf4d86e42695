package lockstep

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing/synctest"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/trace"
)

// queues are the process's work queues, whose items the scheduler hands out as it does in process.
type queues struct {
	byNumber map[int]*queue
	// passes are the running reconciles, by the ID of their Get.
	passes map[int]*pass
}

type queue struct {
	// items is nil until a worker asks, and early holds what is added before.
	items *sched.Queue[agent.QueueItem]
	early []agent.Message
	// waiting are the IDs of the Gets that have no item yet.
	waiting []int
}

type pass struct {
	*host.Pass
	// complaint is the last error that it logged, for a controller whose results cannot be seen.
	complaint string
	reports   bool
}

func newQueues() queues { return queues{map[int]*queue{}, map[int]*pass{}} }

func (o *operator) useQueue(m agent.Message) {
	q := o.byNumber[m.Queue]
	if q == nil {
		q = &queue{}
		o.byNumber[m.Queue] = q
	}
	switch {
	case m.Kind == agent.Get:
		o.await(q, m)
	case m.Kind == agent.Done:
		o.finish(m)
		q.items.Done(m.Item)
	case q.items == nil:
		q.early = append(q.early, m)
	default:
		q.items.AddAfter(m.Item, m.Delay)
	}
}

// await makes a worker wait for an item.
func (o *operator) await(q *queue, m agent.Message) {
	if q.items == nil {
		q.items = sched.NewQueue(o.Scheduler, sched.QueueOptions[agent.QueueItem]{
			Actor: trace.Operator, Name: fmt.Sprint(m.Worker.Controller, " ", m.Queue), Merge: m.Worker.Prioritised, Pace: o.Pace,
			Key:      func(item agent.QueueItem) string { return fmt.Sprint(item.Key, " ", item.ID) },
			Open:     func() bool { return len(q.waiting) > 0 && !o.ended },
			Starting: func(item agent.QueueItem, timed bool) { o.handOut(q, m.Worker, item, timed) },
		})
		context.AfterFunc(o.Context, q.items.ShutDown)
		for _, add := range q.early {
			q.items.AddAfter(add.Item, add.Delay)
		}
	}
	q.waiting = append(q.waiting, m.ID)
	o.receivers[m.ID] = func(agent.Message) { q.waiting = slices.DeleteFunc(q.waiting, func(id int) bool { return id == m.ID }) }
	go q.items.Get() // the queue hands out as many items as it has idle callers
	synctest.Wait()
}

func (o *operator) handOut(q *queue, worker agent.Worker, item agent.QueueItem, timed bool) {
	id := q.waiting[0]
	q.waiting = q.waiting[1:]
	delete(o.receivers, id)
	if worker.Controller != "" {
		o.passes[id] = &pass{Pass: o.StartPass(worker.Controller, objectOf(item.Key), timed), reports: worker.Reports}
	}
	o.send(agent.Message{Kind: agent.Item, ID: id, Item: item})
}

// objectOf reads a key that ends in namespace/name, or in a name.
func objectOf(key string) client.ObjectKey {
	rest, name := path.Split(key)
	_, namespace := path.Split(strings.TrimSuffix(rest, "/"))
	return client.ObjectKey{Namespace: namespace, Name: name}
}

func (o *operator) finish(m agent.Message) {
	if p := o.passes[m.Pass]; p != nil {
		delete(o.passes, m.Pass)
		o.EndPass(p.Pass, cmp.Or(m.Text, p.complaint))
	}
}
