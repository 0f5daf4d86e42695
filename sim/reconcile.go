package sim

import (
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/trace"
)

type reconcileKey struct {
	controller string
	object     client.ObjectKey
}

// passRecord is a reconcile with the run's progress at its start.
type passRecord struct {
	*host.Pass
	host.Progress
}

func (p *process) StartPass(controller string, object client.ObjectKey, timed bool) *host.Pass {
	w, key := p.world, reconcileKey{controller, object}
	last, known := p.lastPass[key]
	if !known {
		last = passRecord{&host.Pass{}, host.Progress{Changes: -1, Deliveries: -1}}
	}
	// A timestamp that each pass rewrites changes only when the second does.
	w.scheduler.Pause(max(latency, time.Until(last.LastChange.Truncate(time.Second).Add(time.Second))))

	unprompted := last.Deliveries == w.activity.Deliveries
	immediate := time.Since(last.Started) < time.Second
	next := &host.Pass{
		Object: object, Started: time.Now(), Timed: timed || unprompted && !immediate,
		Entry: &trace.Entry{Kind: trace.Reconcile, Actor: trace.Operator, Verb: controller, Namespace: object.Namespace, Name: object.Name},
	}
	if last.Changes != w.activity.Changes || !timed && unprompted && immediate {
		w.count(key)
	}
	w.record(next.Entry)
	p.lastPass[key] = passRecord{next, w.activity.Progress}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, next)
	return next
}

func (p *process) EndPass(pass *host.Pass, message string) {
	p.noteFailedDial(message, pass)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() == nil {
		pass.Entry.Message = message
	}
	p.running = slices.DeleteFunc(p.running, func(other *host.Pass) bool { return other == pass })
}

func (p *process) Log(pass *host.Pass, line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(pass.Entry.Logs) < host.MaxLogs {
		pass.Entry.Logs = append(pass.Entry.Logs, line)
	}
}

func (p *process) Print(line string) {
	p.noteFailedDial(line, nil)
	if log := p.world.Log; log != nil {
		log(time.Since(p.world.epoch), line)
	}
}

func (p *process) CurrentPass() *host.Pass {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.running) == 0 {
		return nil
	}
	return p.running[len(p.running)-1]
}

func (p *process) oldestReconcile() *host.Pass {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.running) == 0 {
		return nil
	}
	return p.running[0]
}

func entryOf(pass *host.Pass) *trace.Entry {
	if pass == nil {
		return nil
	}
	return pass.Entry
}
