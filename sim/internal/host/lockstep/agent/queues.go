package agent

import (
	"fmt"
	"path"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/settle/settle/sim/internal/host/lockstep/hooks"
)

// queues is the process's side of its work queues. The simulator holds their items and their delays.
type queues struct {
	byOriginal  map[any]*queue
	prioritised map[string]bool
	// controller and delay pass from one hook to the call that follows it at once.
	controller string
	delay      time.Duration
	// failures holds the error of each reconcile until it is done.
	failures map[int]string
}

type queue struct {
	agent    *Agent
	id       int
	numbers  map[any]QueueItem
	items    []any
	ready    map[any]bool
	passes   map[any]int
	shutDown chan struct{}
}

func (a *Agent) hookQueues() {
	a.queues = queues{byOriginal: map[any]*queue{}, prioritised: map[string]bool{}, failures: map[int]string{}}
	hooks.QueueOf = a.queueOf
	hooks.Prioritised = func(controller string) { a.locked(func() { a.prioritised[controller] = true }) }
	hooks.Working = func(controller string) { a.controller = controller }
	hooks.After = func(delay int64, add func()) {
		a.delay = time.Duration(delay)
		add()
		a.delay = 0
	}
	hooks.Reconciled = func(err error, panicked any) {
		if panicked != nil {
			a.panicked(panicked)
		} else if err != nil {
			text := err.Error()
			a.locked(func() { a.failures[*a.runtime.Tag()] = text })
		}
	}
}

func (a *Agent) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func (a *Agent) panicked(value any) {
	a.send(Message{Kind: Panic, Text: fmt.Sprint(value), Body: debug.Stack(), Frames: callers()})
}

func (a *Agent) queueOf(original any) hooks.Queue {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byOriginal[original] == nil {
		a.byOriginal[original] = &queue{
			agent: a, id: len(a.byOriginal), numbers: map[any]QueueItem{}, ready: map[any]bool{}, passes: map[any]int{}, shutDown: make(chan struct{}),
		}
	}
	return a.byOriginal[original]
}

func (q *queue) Add(item any) {
	if q.ShuttingDown() {
		return
	}
	m, key := Message{Kind: Add, Queue: q.id, Delay: q.agent.delay}, keyOf(item)
	q.agent.locked(func() {
		if _, known := q.numbers[item]; !known {
			q.numbers[item], q.items = QueueItem{len(q.items), key}, append(q.items, item)
		}
		if m.Item = q.numbers[item]; m.Delay <= 0 {
			q.ready[item] = true
		}
	})
	q.agent.send(m)
}

// keyOf never prints an address, which may differ between runs.
func keyOf(item any) string {
	if object, ok := item.(interface {
		GetNamespace() string
		GetName() string
	}); ok {
		return path.Join(object.GetNamespace(), object.GetName())
	}
	if _, prints := item.(fmt.Stringer); !prints && reflect.ValueOf(item).Kind() == reflect.Pointer {
		return fmt.Sprintf("%T", item)
	}
	return fmt.Sprint(item)
}

func (q *queue) Get(into any) (shutDown bool) {
	a := q.agent
	var worker Worker
	a.locked(func() {
		worker = Worker{Controller: a.controller, Prioritised: a.prioritised[a.controller], Reports: a.controller != ""}
		a.controller = ""
	})
	if !worker.Reports {
		worker.Controller = takerOf(callers())
	}
	if *a.runtime.Tag() = 0; q.ShuttingDown() {
		return true
	}
	handed := make(chan Message, 1)
	id := a.open(Message{Kind: Get, Queue: q.id, Worker: worker}, func(m Message) { handed <- m })
	defer a.forget(id)
	select {
	case m := <-handed:
		a.mu.Lock()
		defer a.mu.Unlock()
		item := q.items[m.Item.ID]
		delete(q.ready, item)
		q.passes[item], *a.runtime.Tag() = id, id
		if item != nil {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(item))
		}
		return false
	case <-q.shutDown:
		a.send(Message{Kind: Close, ID: id})
		return true
	}
}

// takerOf names a controller after the package and type of the function that takes its items.
func takerOf(stack []Frame) string {
	for _, f := range stack {
		switch {
		case strings.HasPrefix(f.Function, "0settle/"), strings.HasPrefix(f.Function, "k8s.io/client-go/util/workqueue."):
		case strings.HasPrefix(f.Function, "k8s.io/client-go/"), strings.HasPrefix(f.Function, "k8s.io/apiserver/"):
			return ""
		default:
			name := path.Base(f.Function)
			return strings.NewReplacer("(", "", ")", "", "*", "").Replace(strings.TrimSuffix(name, path.Ext(name)))
		}
	}
	return ""
}

func (q *queue) Done(item any) {
	a, m := q.agent, Message{Kind: Done, Queue: q.id}
	a.locked(func() {
		m.Item, m.Pass = q.numbers[item], q.passes[item]
		m.Text = a.failures[m.Pass]
		delete(q.passes, item)
		delete(a.failures, m.Pass)
	})
	if m.Pass != 0 {
		a.send(m)
	}
}

func (q *queue) Len() (n int) {
	q.agent.locked(func() { n = len(q.ready) })
	return n
}

func (q *queue) ShutDown() {
	q.agent.locked(func() {
		if !q.ShuttingDown() {
			close(q.shutDown)
		}
	})
}

func (q *queue) ShuttingDown() bool {
	select {
	case <-q.shutDown:
		return true
	default:
		return false
	}
}
