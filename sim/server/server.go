// Package server defines what the simulator needs from a Kubernetes API server.
// The packages embedded, envtest and fake below it provide one each.
package server

import (
	"context"
	"net/http"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Server is an API server that one run at a time has to itself.
// Its methods are called from outside the run's virtual time.
type Server interface {
	// Name is "embedded", "envtest" or "fake".
	Name() string
	// CRDs returns the definitions that the server installs. It starts nothing.
	CRDs() ([]*apiextensionsv1.CustomResourceDefinition, error)
	// Reset starts the server if need be and empties it. What remains is the
	// CRDs, the server's own bootstrap objects and the namespace "default" with
	// its ServiceAccount. It then puts setup in force.
	Reset(ctx context.Context, setup Setup) error
	// Serve answers one request other than a watch. When it returns, admission
	// and authorization know of the write. A webhook may call it again meanwhile.
	Serve(ctx context.Context, req Request) (Response, error)
	// Changes returns, in order, what was stored since its last call. The first
	// call after Reset begins with the namespace "default" and its
	// ServiceAccount, followed by the objects of Setup. Writes that the server
	// makes for itself (its leases, IP addresses, flow control) are left out.
	Changes(ctx context.Context) ([]Change, error)
	// Close frees what the server holds outside the process. Reset starts it again.
	Close() error
}

// Setup is the state in which a run finds the server.
type Setup struct {
	// Now is the virtual time at which the run starts.
	Now time.Time
	// Seed decides UIDs, generated names and allocated addresses, on a server
	// that can be seeded.
	Seed uint64
	// AdmissionPlugins are turned on besides the default ones.
	AdmissionPlugins []string
	// Lean allows a short cut: to drop an object's managedFields until somebody
	// applies it. Tracking them is a third of what a write costs.
	Lean bool
	// Objects are created in order. One that exists already is merged into.
	Objects []*unstructured.Unstructured
	// Webhooks receives every call to an admission or conversion webhook, under
	// the path of its configuration. The service or host named there is never dialled.
	Webhooks http.Handler
}

// Request is one call to the API.
type Request struct {
	Method string
	// URI is the path and the query.
	URI    string
	Header http.Header
	Body   []byte
	// Now is the virtual time, which the server's timestamps show.
	Now time.Time
	// User and Groups are whom to authorize. An empty User may do everything.
	User   string
	Groups []string
}

// Response is the answer to a Request.
type Response struct {
	Code   int
	Header http.Header
	Body   []byte
}

// Change is one stored write.
type Change struct {
	// Type is watch.Added, watch.Modified or watch.Deleted.
	Type watch.EventType
	// Resource carries the version in which the object is stored.
	Resource schema.GroupVersionResource
	// Object has its kind and resourceVersion set; after a deletion it is the
	// last state. It is a k8s.io/api type where client-go has one, and
	// otherwise unstructured. It is shared, so nobody may modify it.
	Object client.Object
}
