package properties

import (
	"flag"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/input/subject"
)

// casesPerHelper is how many it takes to pay for the start of a process.
const casesPerHelper = 12

// hired counts the helpers of all tests, which share the cores.
var hired struct {
	sync.Mutex
	count int
	// threads is GOMAXPROCS as it was before the first was hired.
	threads int
}

// hire returns a helper for each idle core, if Check can safely use them.
func hire(t TB, s *subject.Subject, role string, cases int) (helpers []search.Helper, release func()) {
	if !mayShare(t, s, role) {
		return nil, func() {}
	}
	hired.Lock()
	defer hired.Unlock()
	n := max(min(cores()-1-hired.count, cases/casesPerHelper), 0)
	share(n)
	helpers, stop := campaign.Helpers(s, workerCommand(t, role), n)
	return helpers, func() {
		stop()
		hired.Lock()
		defer hired.Unlock()
		share(-n)
	}
}

// share leaves this process the threads that no helper has. More would only take turns with those.
func share(helpers int) {
	if helpers == 0 {
		return
	}
	hired.threads = threads()
	hired.count += helpers
	runtime.GOMAXPROCS(hired.threads - hired.count)
}

func threads() int {
	if hired.count > 0 {
		return hired.threads
	}
	return runtime.GOMAXPROCS(0)
}

// cores heeds go test's -cpu and -parallel.
func cores() int {
	n := threads()
	if f := flag.Lookup("test.parallel"); f != nil {
		n = min(n, f.Value.(flag.Getter).Get().(int))
	}
	return n
}

// mayShare reports whether another process can reach this Check by running the test
// from its start, and would then judge a case just as this one does.
func mayShare(t TB, s *subject.Subject, role string) bool {
	_, isPlainTest := t.(*testing.T)
	return isPlainTest && role == t.Name() && !s.Serial && !s.Isolate && s.Traits().Repeatable && s.Server.Name() != "envtest" &&
		!hasTestMain() && !isMeasured()
}

// hasTestMain reports whether the tests run inside a TestMain. That may set up and tear down things outside the process.
func hasTestMain() bool {
	var stacks strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1) // a Builder takes all
	return strings.Contains(stacks.String(), ".TestMain+")
}

// isMeasured reports whether something watches this process, and would miss what happens in others.
func isMeasured() (measured bool) {
	flag.Visit(func(f *flag.Flag) {
		measured = measured || f.Name == "test.trace" || strings.HasPrefix(f.Name, "test.") && strings.HasSuffix(f.Name, "profile")
	})
	info, _ := debug.ReadBuildInfo()
	return measured || testing.CoverMode() != "" || info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
