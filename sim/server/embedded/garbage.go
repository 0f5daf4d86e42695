package embedded

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// headroom is how much garbage may gather between two collections, or the size of the live heap if that is more.
// With Go's default, the server's large, fixed heap would be scanned every few dozen requests.
const headroom = 256 << 20

var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		pace([]metrics.Sample{{Name: "/gc/heap/live:bytes"}})
	}
})

// pace runs again after each collection.
func pace(live []metrics.Sample) {
	metrics.Read(live)
	debug.SetGCPercent(min(max(int(100*headroom/(live[0].Value.Uint64()+1)), 100), 400))
	runtime.AddCleanup(new(*int), pace, live)
}
