// Package trace is the record of one run: every reconcile, request and event, in order.
package trace

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind says what an Entry records.
type Kind string

// The kinds of entry.
const (
	// Reconcile is one pass of a controller over one key.
	Reconcile Kind = "reconcile"
	// Request is one call to the API server.
	Request Kind = "request"
	// Event is a watch event that reached the operator.
	Event Kind = "event"
	// Fault is a fault taking effect.
	Fault Kind = "fault"
	// Start is the start of an operator process.
	Start Kind = "start"
	// Panic is a panic in the operator.
	Panic Kind = "panic"
	// Exit is the operator stopping of its own accord.
	Exit Kind = "exit"
	// Call is a call to the application.
	Call Kind = "call"
	// Unanswered is a call to something that the simulator does not model.
	Unanswered Kind = "unanswered"
)

// The actors that are not one of Kubernetes' controllers.
const (
	Operator = "operator"
	User     = "user"
	// Intruder is the other writer behind drift and eviction.
	Intruder = "another-writer"
	// Server made what exists when a run starts.
	Server = "server"
)

// Entry is one thing that happened.
type Entry struct {
	// At is the virtual time since the run started.
	At    time.Duration
	Kind  Kind
	Actor string
	// Verb is a request's verb, an event's type, a fault's kind or a reconcile's controller.
	Verb string
	// Resource is a plural, followed by "/" and the subresource if there is one.
	Resource        string
	Namespace, Name string
	// Code is a request's HTTP status.
	Code int
	// Injected marks a request that a fault made fail.
	Injected bool
	// DryRun marks a request that asked for nothing to be stored.
	DryRun bool
	// Message is the error of a request or reconcile, or the text of a panic or exit.
	Message string
	// Status is the server's answer to a request that failed.
	Status *metav1.Status
	// Lasting marks a reconcile, of an object that its host cannot see, whose error recurred until the cluster came to rest.
	Lasting bool
	// Body is what the operator wrote, or what anyone had rejected.
	Body []byte
	// Changes are what a request stored.
	Changes []Change
	// Within is the operator's reconcile that made a request.
	Within *Entry
	// Frames locate a request or a panic in the operator's own code, innermost first.
	Frames []Frame
	// Logs are what the operator logged during a reconcile.
	Logs []string
}

// Object is a stored object. It is shared, so nobody may modify it.
type Object struct {
	client.Object
	Resource schema.GroupVersionResource
	// Creator is the actor whose request created it.
	Creator string
}

// Change is one stored write.
type Change struct {
	Type watch.EventType
	// Object is the new state, or the last one after a deletion.
	Object
	// Old is nil for a new object. For one that is older than the run, it may be the new state.
	Old client.Object
	// Idle marks an Event, a Lease or a heartbeat: a cluster at rest may make those.
	Idle bool
}

// Trace is a run's entries in order.
type Trace []*Entry

// Hash identifies the run. Of each entry it covers the time, kind, actor, verb,
// resource, name and status code, and of each stored change the type, resource,
// name, UID and generation. It leaves out bodies, messages, logs and
// resourceVersions, which hold an operator's own random values or depend on
// earlier runs.
func (t Trace) Hash() string {
	sum := sha256.New()
	for _, e := range t {
		_, _ = fmt.Fprintln(sum, e)
		for _, c := range e.Changes {
			_, _ = fmt.Fprintln(sum, c.Type, c.Resource.Resource, c.GetName(), c.GetUID(), c.GetGeneration())
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// Reconciles counts the operator's reconciles of one object.
func (t Trace) Reconciles(key client.ObjectKey) int {
	n := 0
	for _, e := range t {
		if e.Kind == Reconcile && e.Actor == Operator && e.Namespace == key.Namespace && e.Name == key.Name {
			n++
		}
	}
	return n
}

func (e *Entry) String() string {
	line := fmt.Sprint(e.At, " ", e.Actor, " ", e.Kind, " ", e.Verb, " ", e.Resource, " ", strings.Trim(e.Namespace+"/"+e.Name, "/"))
	if e.Code != 0 {
		line += fmt.Sprint(" ", e.Code)
	}
	return strings.Join(strings.Fields(line), " ")
}

// IsWrite reports whether e is a request to change something.
func (e *Entry) IsWrite() bool {
	return e.Kind == Request && e.Verb != "get" && e.Verb != "list" && e.Verb != "watch"
}
