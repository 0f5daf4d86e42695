package sim

import (
	"cmp"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/server"
)

// Operator is the program under test.
type Operator struct {
	// Scheme defaults to client-go's.
	Scheme *runtime.Scheme
	// Setup adds the controllers, indexes and webhooks, as main does. It is
	// called at each start and restart, with a new Manager.
	Setup func(manager.Manager) error
	// Main, in place of Setup, runs the operator's own main function in virtual time.
	Main *Main
	// Command, in place of Setup, runs any program in real time.
	Command *Command
	// Application stands in for what the operator manages.
	Application Application
	// Options, if set, adjusts the Manager's options: caches, leader election
	// and so on. Listeners stay off whatever it says.
	Options func(*manager.Options)
	// Client, if set, adjusts the Manager's rest.Config: its UserAgent, and so its
	// field manager, its QPS and its Timeout. Its address and transport stay the simulator's.
	Client func(*rest.Config)
	// Reset, if set, runs before each start. It clears the package variables
	// that a new process would not have inherited.
	Reset func()
	// ServiceAccount, if set, is whom the operator runs as. Its RBAC manifests
	// belong in Config.Objects.
	ServiceAccount client.ObjectKey
	// Interleave lets reconciles overlap at every request. By default one starts
	// only while the others sleep, since overlapping reconciles that share a
	// mutex would stop the virtual clock. Those of a Main always may.
	Interleave bool
}

// Cluster is what lives in a cluster besides the API server and the operator.
// Package sim/cluster provides it.
type Cluster interface {
	// Configure adds what the server needs before the run.
	Configure(*server.Setup) error
	// Join starts the cluster's actors in a run.
	Join(*guest.World) guest.Guest
}

// Config describes a run.
type Config struct {
	Server   server.Server
	Operator Operator
	// Cluster may be nil: then, as on envtest, nothing runs Pods.
	Cluster Cluster
	// Objects exist from the start.
	Objects []*unstructured.Unstructured
	// Seed decides the schedule.
	Seed uint64
	// Invariant, if set, is checked after each change. An error ends Settle or Advance.
	Invariant func(State) error
	// Log, if set, gets every line that the operator logs, with the virtual time since the start. It may be called from any goroutine.
	Log func(at time.Duration, line string)
	Limits
}

// Limits say when a run counts as being at rest, and when it is given up.
type Limits struct {
	// Horizon is how much virtual time must pass without a change. The default
	// of 35 minutes covers a half-hour timer and two turns of the longest back-off.
	Horizon time.Duration
	// MaxReconciles bounds the reconciles of one object in one Settle, polling
	// aside. The default is 100, and 20 more for each Pod. For a Command it
	// bounds the changes to one object.
	MaxReconciles int
	// Patience is how long a run may make no step in real time. The default is 30 s.
	Patience time.Duration
	// EveryPoll runs each poll on time. By default Settle spaces out polls that
	// keep finding nothing to do.
	EveryPoll bool
}

func (c Config) complete() (Config, error) {
	if c.Server == nil {
		return c, errors.New("no Server is set: use embedded.New")
	}
	if _, err := c.Operator.Prepare(); err != nil {
		return c, err
	}
	c.Horizon = cmp.Or(c.Horizon, 35*time.Minute)
	c.Patience = cmp.Or(c.Patience, 30*time.Second)
	return c, nil
}
