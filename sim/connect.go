package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/sim/internal/endpoints"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/sched"
	"github.com/settle/settle/sim/internal/store"
)

// connection is a stand-in's end of one.
type connection struct {
	net.Conn
	dialled address
}

func (c connection) LocalAddr() net.Addr { return c.dialled }

type address string

func (address) Network() string  { return "tcp" }
func (a address) String() string { return string(a) }

// callingEnd is the operator's end of a connection. Each write is a call, which a fault may strike.
type callingEnd struct {
	net.Conn
	process *process
	what    string
	from    host.Origin
	open    context.Context
	end     func()
	// deaf is true once the answers are being lost.
	deaf atomic.Bool
}

func (c *callingEnd) Write(data []byte) (int, error) {
	var mishap mishap
	if err := c.process.Ask(c.what, func() { mishap = c.process.beginCall(c.what, data, c.from) }); err != nil {
		return 0, err
	}
	if !mishap.happens() {
		return c.Conn.Write(data)
	}
	defer c.end()
	if c.deaf.Store(true); mishap.reaches() {
		_, _ = c.Conn.Write(data) // the connection is about to be cut anyway
	}
	return 0, mishap.endure(c.open, c.process)
}

func (c *callingEnd) Read(data []byte) (n int, err error) {
	for n, err = c.Conn.Read(data); err == nil && c.deaf.Load(); {
		n, err = c.Conn.Read(data)
	}
	return n, err
}

func (p *process) Dial(network, to string, from host.Origin) (conn net.Conn, err error) {
	name, digits, _ := net.SplitHostPort(to) // an address with no port has no stand-in
	port, _ := strconv.Atoi(digits)
	what, standIn := network+"://"+to, (func(*corev1.Pod, net.Conn))(nil)
	if asked := p.Ask(what, func() {
		var pod *corev1.Pod
		if standIn = p.world.Operator.Application.TCP[port]; standIn != nil && strings.HasPrefix(network, "tcp") {
			if pod, err = p.world.listenerAt(name); err == nil {
				conn = p.connect(pod, address(to), standIn, from)
			}
		}
	}); asked != nil || conn != nil || err != nil {
		return conn, cmp.Or(asked, err)
	}
	return nil, p.Unanswered(what, from)
}

// listenerAt returns the Pod that takes a connection to a host, or nil for a host outside the cluster.
func (w *world) listenerAt(name string) (*corev1.Pod, error) {
	target := endpoints.Find(w.store.All(), name)
	ip, _ := netip.ParseAddr(name) // a name has none
	switch {
	case len(target.Pods) > 0 && target.Pods[0].Status.Phase == corev1.PodRunning:
		return target.Pods[0], nil
	case len(target.Pods) > 0 || target.Service != nil || name == "":
		return nil, syscall.ECONNREFUSED
	case ip.IsMulticast():
		return nil, syscall.EHOSTUNREACH
	case strings.HasSuffix(strings.TrimSuffix(name, "."+endpoints.Domain), ".svc"):
		return nil, errors.New("no such host")
	}
	return nil, nil
}

// connect starts a stand-in, and returns the operator's end. The connection ends with the operator's process, and with the Pod.
func (p *process) connect(pod *corev1.Pod, to address, standIn func(*corev1.Pod, net.Conn), from host.Origin) net.Conn {
	ours, theirs := net.Pipe()
	open, end := context.WithCancel(p.ctx)
	context.AfterFunc(open, func() { _ = theirs.Close() })
	go func() {
		defer end()
		standIn(pod, connection{theirs, to})
	}()
	if pod != nil {
		p.world.scheduler.Add(func(agenda *sched.Agenda) bool {
			if open.Err() == nil && !p.world.stillRuns(pod) {
				agenda.Offer(sched.Action{Class: sched.Delivery, Actor: applicationActor, Key: "reset " + string(to), Do: end})
			}
			return open.Err() == nil
		})
	}
	return &callingEnd{Conn: ours, process: p, what: "tcp://" + string(to), from: from, open: open, end: end}
}

func (w *world) stillRuns(pod *corev1.Pod) bool {
	o, _ := w.store.Get(store.Key{Resource: corev1.Resource("pods"), Namespace: pod.Namespace, Name: pod.Name})
	now, exists := o.Object.(*corev1.Pod)
	return exists && now.Status.Phase == corev1.PodRunning && LifeOf(now) == LifeOf(pod)
}

// LifeOf is a key for what a Pod's containers hold in memory. It changes when the Pod is replaced, and when one of them restarts.
func LifeOf(pod *corev1.Pod) string {
	var restarts int32
	for _, c := range pod.Status.ContainerStatuses {
		restarts += c.RestartCount
	}
	return fmt.Sprint(pod.UID, "/", restarts)
}

// failedDial is how Go words a connection to one of the simulation's addresses or names that was tried on the real network.
var failedDial = regexp.MustCompile(`dial tcp (2(?:2[4-9]|3\d)(?:\.\d+){3}:\d+): connect: network is unreachable|dial tcp: lookup ([\w.-]+\.svc\b[\w.]*)`)

// noteFailedDial keeps an operator that cannot reach its application from being judged for that.
func (p *process) noteFailedDial(text string, pass *host.Pass) {
	if !strings.Contains(text, "dial tcp") {
		return
	}
	if m := failedDial.FindStringSubmatch(text); m != nil {
		_ = p.Unanswered("tcp://"+m[1]+m[2], host.Origin{Pass: pass}) // the operator has its own error
	}
}
