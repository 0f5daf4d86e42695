// Package quiet turns off the process-wide logging of Kubernetes' libraries, short of a fatal error.
package quiet

import (
	"bytes"
	"os"
	"sync"

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
)

// Logs must be called before a server or a run starts, since their goroutines read these settings without a lock.
var Logs = sync.OnceFunc(func() {
	// One of the default handlers rate-limits by sleeping under a mutex. That would stop the virtual
	// clock, and after an error in virtual time the server would sleep for years.
	utilruntime.ErrorHandlers = nil
	klog.SetLoggerWithOptions(logr.Discard(), klog.WriteKlogBuffer(func(line []byte) {
		if bytes.HasPrefix(line, []byte("F")) {
			_, _ = os.Stderr.Write(line)
		}
	}))
})
