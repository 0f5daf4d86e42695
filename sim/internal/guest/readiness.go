package guest

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Readiness says how long after its start a Pod turns ready. A negative time
// means that it does not, as it stands.
type Readiness func(*corev1.Pod) time.Duration

// Prober is a Guest whose Pods can be told when to turn ready.
type Prober interface{ Probe(Readiness) }
