package build

import "regexp"

// releases are those of Go whose source the patches are known to fit.
var releases = []string{"go1.26", "go1.27"}

// patch changes one package for the build. It keeps the numbers of all lines.
type patch struct {
	pkg string
	// added names a file in the folder added, which joins the package.
	added string
	edits []edit
}

type edit struct {
	// file limits the edit to one file of the package.
	file        string
	place       *regexp.Regexp
	replacement string
	// onlyWith, if set, is text without which a package does not need the edit.
	onlyWith string
}

func replace(file, place, replacement string) edit {
	return edit{file: file, place: regexp.MustCompile(place), replacement: replacement}
}

// prepend puts statements at the start of each function whose signature begins with a match.
func prepend(file, signature, statements string) edit {
	return replace(file, `(?m)^func `+signature+`.*? \{`, "${0} "+statements+";")
}

func (e edit) onlyIf(text string) edit {
	e.onlyWith = text
	return e
}

// standard makes the process repeatable, and closes its ways out. The tag faketime adds a clock that stands still.
var standard = []patch{
	{"runtime", "runtime", []edit{
		replace("time_fake.go", `if !\(fd == 1 \|\| fd == 2\) \{`, "if true {"), // no playground headers
		replace("proc.go", `const haveSysmon = .*`, "const haveSysmon = false"), // no preemption
		replace("proc.go", `gp, otherReady := beforeIdle\(now, pollUntil\)`, "gp, otherReady := lockstepWake(), false"),
		replace("proc.go", `newg\.parentGoid = callergp\.goid`, "${0}; newg.lockstepTag = callergp.lockstepTag"),
		replace("runtime2.go", `\bparentGoid +uint64`, "${0}; lockstepTag int"),
		prepend("debug.go", `GOMAXPROCS\(n int\)`, "n = 0"),
		replace("rand.go", `globalRand\.state\.Init\(\*seed\)`, "globalRand.state.Init([32]byte{1})"), // the keys of maps' hashes
		replace("rand.go", `(mp\.cheaprand\w* = (?:uint32\()?)rand\(\)`, "${1}bootstrapRand()"),       // threads start at any time
		prepend("rand.go", `rand\(\) uint64`, "return LockstepRand()"),                                // maps and math/rand
		replace("select.go", `cheaprandn\(`, "randn("),
	}},
	{"crypto/internal/sysrand", "", []edit{
		replace("rand.go", `(?m)^package sysrand$`, `${0}; import lockstepRuntime "runtime"`),
		prepend("rand.go", `Read\(b \[\]byte\)`, "for i := range b { b[i] = byte(lockstepRuntime.LockstepRand()) }; return"),
	}},
	{"syscall", "syscall", []edit{
		prepend("time_fake.go", `faketimeWrite\(fd int, p \[\]byte\)`, "if lockstep.Output != nil { lockstep.Output(p); return len(p) }"),
		prepend("syscall.go", `BytePtrFromString\(s string\)`, "s = lockstepPath(s)"),
		prepend("syscall_unix.go", `Socket\(`, "return -1, EPERM"),
	}},
	{"os", "", []edit{
		prepend("sys.go", `Hostname\(\)`, `return Getenv("HOSTNAME"), nil`),
		prepend("exec.go", `StartProcess\(name string`,
			`if lockstep.Refused != nil { lockstep.Refused("the program " + name) }; return nil, &PathError{Op: "fork/exec", Path: name, Err: syscall.EPERM}`),
	}},
	{"net", "net", []edit{
		prepend("dial.go", `\(d \*Dialer\) DialContext\(`, "if LockstepDial != nil { return LockstepDial(ctx, network, address) }"),
		prepend("dial.go", `\(lc \*ListenConfig\) Listen\(`, "if LockstepListen != nil { return LockstepListen(network, address) }"),
	}},
	{"net/http", "http", []edit{
		prepend("roundtrip.go", `\(t \*Transport\) RoundTrip\(`, "if response, handled, err := LockstepRoundTrip(req); handled { return response, err }"),
		prepend("server.go", `\(s \*Server\) Serve\(`, "LockstepServe(s, l)"),
	}},
}

const (
	queue         = `\(q \*(?:Type|Typed\[T\])\) `
	delayingQueue = `\(q \*delayingType(?:\[T\])?\) `
)

// libraries show the simulator each reconcile, and replace what would wait in real time. An operator need use none of them.
var libraries = []patch{
	{"k8s.io/client-go/util/workqueue", "", []edit{
		prepend("queue.go", queue+`Add\(`, "lockstep.QueueOf(q).Add(item); return"),
		prepend("queue.go", queue+`Get\(`, "shutdown = lockstep.QueueOf(q).Get(&item); return"),
		prepend("queue.go", queue+`Done\(`, "lockstep.QueueOf(q).Done(item); return"),
		prepend("queue.go", queue+`Len\(`, "return lockstep.QueueOf(q).Len()"),
		prepend("queue.go", queue+`ShutDown(?:WithDrain)?\(`, "lockstep.QueueOf(q).ShutDown(); return"),
		prepend("queue.go", queue+`ShuttingDown\(`, "return lockstep.QueueOf(q).ShuttingDown()"),
		prepend("queue.go", queue+`updateUnfinishedWorkLoop\(`, "return").onlyIf("updateUnfinishedWorkLoop"),
		prepend("delaying_queue.go", delayingQueue+`AddAfter\(`, "lockstep.After(int64(duration), func() { q.Add(item) }); return"),
		prepend("delaying_queue.go", delayingQueue+`waitingLoop\(`, "q.heartbeat.Stop(); return"),
	}},
	// Renewals would be nearly all of a run's requests.
	{"k8s.io/client-go/tools/leaderelection", "", []edit{
		prepend("leaderelection.go", `\(le \*LeaderElector\) renew\(ctx `, "<-ctx.Done(); return"),
	}},
	// A lock in a ConfigMap would look like a child that changes at each restart.
	{"k8s.io/client-go/tools/leaderelection/resourcelock", "", []edit{
		prepend("interface.go", `New\(lockType `, "if coordinationClient != nil { lockType = LeasesResourceLock }").onlyIf("case ConfigMapsLeasesResourceLock"),
	}},
	{"k8s.io/client-go/tools/remotecommand", "remotecommand", []edit{
		prepend("", `\(e \*(?:s|spdyS|wsS)treamExecutor\) Stream(?:WithContext)?\(`, "return lockstepExec(e.url, options)"),
	}},
	{"sigs.k8s.io/controller-runtime/pkg/internal/controller", "controller", []edit{
		replace("controller.go", `c\.Do\.Reconcile\([^()]*\)`, "lockstepReconcile(func() (reconcile.Result, error) { return ${0} })"),
		prepend("controller.go", `\(c \*Controller(?:\[request\])?\) processNextWorkItem\(`, "lockstep.Working(c.Name)"),
		replace("controller.go", `queue := c\.NewQueue\(c\.Name, c\.RateLimiter\)`, "${0}; if _, is := queue.(priorityqueue.PriorityQueue[request]); is "+
			"{ queue.ShutDown(); queue = workqueue.NewTypedRateLimitingQueue(c.RateLimiter); lockstep.Prioritised(c.Name) }").onlyIf("priorityqueue.PriorityQueue"),
	}},
	{"github.com/fsnotify/fsnotify", "", noFileEvents},
	{"gopkg.in/fsnotify.v1", "", noFileEvents},
}

// noFileEvents spares the process a system call that never returns. Its files do not change.
var noFileEvents = []edit{
	prepend("", `\(w \*Watcher\) (?:Add|AddWith|Remove|Close)\(`, "return nil"),
	prepend("", `\(w \*\w+\) readEvents\(`, "return"),
}
