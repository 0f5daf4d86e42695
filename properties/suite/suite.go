// Package suite describes an operator to package properties.
package suite

import (
	"io/fs"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
	"github.com/settle/settle/sim/server"
)

// Suite is an operator and how to test it. Server, Operator and Samples are
// required. Paths of fields read spec.roles[*].replicas.
type Suite struct {
	Server   server.Server
	Operator sim.Operator
	// Previous is the build from which to check an upgrade.
	Previous *sim.Operator
	// Samples are files or folders of custom resources to start from. One file
	// is one sample, and may hold several related objects.
	Samples []string
	// Install are files or folders of manifests present in every case.
	Install []string
	// FS, if set, is where Samples and Install are read from.
	FS fs.FS
	// Limits say when a run is at rest.
	Limits sim.Limits
	// Isolate gives each run a process of its own, for operators that keep state in package variables.
	Isolate bool
	// Serial keeps Check in one process, for a test that must not run twice
	// at once, or that would build another Suite the second time.
	Serial bool

	// Cases is how many to generate. The default is 100.
	Cases int
	// Profiles are those to draw from. Nil means the built-in ones, with the
	// autoscaler only where the operator states the size of no workload.
	Profiles []cluster.Profile
	// NoFaults leaves faults out of generated cases.
	NoFaults bool
	// Pin lists paths that keep the sample's value.
	Pin []string
	// Exclude lists paths that are never generated or edited.
	Exclude []string
	// CreateOnly lists paths that vary at creation and are not edited.
	CreateOnly []string
	// GrowOnly lists numbers, quantities and lists that no edit makes smaller.
	GrowOnly []string
	// Values gives generators for paths.
	Values map[string]*rapid.Generator[any]

	// Ready reports whether a CR is healthy. By default all Pods must be ready.
	Ready Predicate
	// Refused reports whether the operator declined a CR's spec. A complaint that
	// it does not make of a healthy CR is recognised without it.
	Refused Predicate
	// Held reports whether a CR asks that edits not be carried out. A value such as
	// paused or partition is recognised without it, if it is seen to hold them.
	Held Predicate
	// Exempt turns a property off for the CRs that a predicate accepts, such as
	// Heals for a CR that turns healing off.
	Exempt map[Property]Predicate
	// Off lists properties not to check.
	Off []Property
	// Excuse lists what a property ignores in children: a path, a kind such as
	// "Secret", or both, as in "Service:spec.ports". A kind may be followed by a
	// pattern for the name, as in "Service/*-store".
	Excuse map[Property][]string
	// Effective, if set, edits a copy of each Pod before Pods are compared, to
	// leave only what should make it roll.
	Effective func(*corev1.Pod)
	// Accept lists the questions to which the answer is yes. They are no longer asked.
	Accept []Question
	// Require lists the questions to which the answer is no. What they ask about fails.
	Require []Question
	// Strict answers no to every question that Accept does not list.
	Strict bool
	// Invariants are further properties.
	Invariants []Invariant
}

// Predicate says something about a live custom resource, which it must not modify.
type Predicate func(*unstructured.Unstructured) bool

// Invariant is a property of the user's own.
type Invariant struct {
	Name  Property
	Check func(sim.State) error
	// Settled checks it only at rest, and not after each change.
	Settled bool
}
