// Package hooks is what patched libraries call in an operator's process. The
// agent fills it in. It imports nothing, so that any package can import it.
//
// A change to this file makes every operator build again from scratch.
package hooks

// Queue stands in for one of client-go's work queues.
type Queue interface {
	Add(item any)
	// Get stores the next item through a pointer.
	Get(item any) (shutDown bool)
	Done(item any)
	Len() int
	ShutDown()
	ShuttingDown() bool
}

// Set by the agent.
var (
	// Output takes what is written to standard output and standard error.
	Output func([]byte)
	// Refused reports something that would have left the simulation.
	Refused func(what string)

	// QueueOf returns the stand-in for a queue.
	QueueOf func(queue any) Queue
	// After delays by some nanoseconds what add adds to a queue.
	After func(delay int64, add func())
	// Prioritised says that a controller had a priority queue.
	Prioritised func(controller string)
	// Working names the controller for which this goroutine is about to take an item.
	Working func(controller string)
	// Reconciled takes the result of this goroutine's reconcile, or the value of its panic.
	Reconciled func(err error, panicked any)

	// Exec runs a command in a Pod.
	Exec func(url string) (stdout, stderr string, code int, err error)
)
