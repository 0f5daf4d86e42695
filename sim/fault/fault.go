// Package fault describes, as data, what can go wrong around an operator.
package fault

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Kind says what goes wrong.
type Kind string

// The kinds of fault. Each names the fields of Fault that it reads.
const (
	// APIError fails the operator's requests that match Verb, Resource and Name
	// with Error: Count of them, or all of them For a time, after Skip have passed.
	// A Conflict is another writer's real write, and strikes only requests that state a resourceVersion.
	APIError Kind = "api-error"
	// Crash restarts the operator straight after a write that matches Verb,
	// Resource and Name, once Skip have passed.
	Crash Kind = "crash"
	// Lag delays by For each event about Resource on its way to the operator.
	Lag Kind = "lag"
	// StaleRestart restarts the operator onto a cache of Resource that misses
	// the last Count changes to it and catches up after For. For a client that lists and then
	// watches, that is a server that lags. For one that streams its lists, it is a failover to a standby that lags.
	StaleRestart Kind = "stale-restart"
	// BrokenWatch cuts the operator's watch on Resource. It lists again after For.
	BrokenWatch Kind = "broken-watch"
	// Unready keeps the Pods that match Name unready For a time.
	Unready Kind = "unready"
	// ImagePull keeps new Pods that match Name from pulling their images For a time.
	ImagePull Kind = "image-pull"
	// Evict asks the eviction API for a Pod that matches Name, passing over Skip. A budget may refuse.
	// This and the next three spare Pods that run to completion, unless Name is set.
	Evict Kind = "evict"
	// NodePressure has the kubelet evict a Pod that matches Name, passing over Skip. The Pod stays, as Failed.
	NodePressure Kind = "node-pressure"
	// ContainerCrash makes the first container of a Pod that matches Name exit Count times, passing over Skip Pods.
	ContainerCrash Kind = "container-crash"
	// Drain cordons For a time the Node of a Pod that matches Name, passing over Skip, and evicts its Pods.
	Drain Kind = "drain"
	// ApplicationError fails the operator's calls to its application: Count of them, or all of them For a time, after Skip
	// have passed. A call is an HTTP request, a command in a Pod, or a write to a connection. It is refused unless Error is
	// Internal or Timeout. With Applied it takes effect, and only its answer is lost.
	ApplicationError Kind = "application-error"
	// Drift has another writer change a value that the operator set in a child
	// that matches Resource and Name, passing over Skip.
	Drift Kind = "drift"
	// Annotate has another writer add an annotation of its own to a workload that
	// matches Resource and Name, passing over Skip.
	Annotate Kind = "annotate"
	// Remove has another writer delete a child that matches Resource and Name,
	// passing over Skip.
	Remove Kind = "remove"
	// Random lets the scheduler choose when to inject Count errors, crashes and
	// broken watches, and how long each event takes.
	Random Kind = "random"
)

// Kinds lists every Kind.
func Kinds() []Kind {
	return []Kind{APIError, Crash, Lag, StaleRestart, BrokenWatch, Unready, ImagePull, Evict, NodePressure, ContainerCrash, Drain, ApplicationError, Drift, Annotate, Remove, Random}
}

// Disruptions lists the kinds that take down a Pod that runs.
func Disruptions() []Kind { return []Kind{Evict, NodePressure, ContainerCrash, Drain} }

// Error is how a request fails.
type Error string

// The ways in which a request fails.
const (
	Timeout         Error = "timeout"
	Internal        Error = "500"
	TooManyRequests Error = "429"
	Conflict        Error = "conflict"
)

// Errors lists every Error.
func Errors() []Error { return []Error{Timeout, Internal, TooManyRequests, Conflict} }

// Fault is one thing going wrong. An empty Verb, Resource or Name matches all.
type Fault struct {
	Kind Kind `json:"kind"`
	// Verb is get, list, create, update, patch or delete, or write for the last four.
	Verb string `json:"verb,omitempty"`
	// Resource is a plural such as "statefulsets".
	Resource string `json:"resource,omitempty"`
	// Name is an object's name, or a pattern such as "web-*".
	Name string `json:"name,omitempty"`
	// Error defaults to Internal.
	Error Error `json:"error,omitempty"`
	// Applied lets a write that fails with Internal or Timeout take effect, so that only its answer is lost.
	Applied bool `json:"applied,omitempty"`
	Skip    int  `json:"skip,omitempty"`
	// Count defaults to 1.
	Count int `json:"count,omitempty"`
	// For is virtual time. Where a kind needs it, it defaults to one minute.
	For metav1.Duration `json:"for,omitzero"`
}
