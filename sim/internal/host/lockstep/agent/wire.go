package agent

import (
	"net/http"
	"time"
)

// Order is what the simulator says. The process runs its timers up to Now and takes the
// messages. If it then has nothing to say, it runs its timers on until it has, or up to Until.
type Order struct {
	Now, Until int64
	Messages   []Message
	// Stacks asks for the stacks of all goroutines, and lets nothing run.
	Stacks bool
}

// Turn is what the process says once all its goroutines are blocked.
type Turn struct {
	// Now is its clock and Next its earliest timer, both in Unix nanoseconds.
	Now, Next int64
	Messages  []Message
	// Ran lists the blocks of statements that have run for the first time.
	Ran []int
}

// Kind says what a Message is. Each names the fields that it uses.
type Kind int

// The messages that go both ways. ID names a call, a connection or a webhook's call.
const (
	// Request has Method, URL, Header and Body.
	Request Kind = iota + 1
	// Response has Status and Header, or an error in Text. It answers Request, Exec and Dial.
	Response
	// Data has the next part of a body or of a connection in Body.
	Data
	// Close ends a body or a connection, or gives up a call.
	Close
	// Serving has the paths of the webhooks in Text. The process says it back once it serves one of them.
	Serving
)

// The messages of the process.
const (
	// Exec has URL. Its Response has the exit status, and the output in Stdout and Stderr.
	Exec Kind = iota + 10
	// Dial has the network in Method and the address in URL.
	Dial
	// Add has Queue, Item and Delay.
	Add
	// Get asks Queue, whose Worker it describes, for an Item. Its ID also names the reconcile that follows.
	Get
	// Done has Queue, Item and the reconcile's error in Text.
	Done
	// Log has output in Body.
	Log
	// Panic has the value in Text and the stack in Body.
	Panic
	// Refused has in Text what the process tried to do.
	Refused
	// Exit is the last message.
	Exit
)

// Item answers a Get.
const Item Kind = 30

// Message is one thing that is said.
type Message struct {
	Kind Kind
	ID   int
	// Pass is the reconcile that the sender is part of, and Frames its stack.
	Pass   int
	Frames []Frame

	Method, URL string
	Header      http.Header
	Status      int
	Body        []byte
	Text        string

	Stdout, Stderr string

	Queue  int
	Item   QueueItem
	Delay  time.Duration
	Worker Worker
}

// Frame is a place in the program.
type Frame struct {
	Function, File string
	Line           int
}

// QueueItem is a number for an item of a work queue, and how the item prints.
type QueueItem struct {
	ID  int
	Key string
}

// Worker describes who takes items from a queue.
type Worker struct {
	// Controller is empty for a library's own queue, whose items are no reconciles.
	Controller string
	// Prioritised is true if the controller had a priority queue.
	Prioritised bool
	// Reports is true if its reconciles' errors are seen.
	Reports bool
}
