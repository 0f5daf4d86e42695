package guest

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Readiness says how long after its start a Pod turns ready. A negative time
// means that it does not, as it stands.
type Readiness func(*corev1.Pod) time.Duration

// Exit is how a Pod's containers end by themselves. A negative time means that they do not.
type Exit struct {
	After time.Duration
	Code  int32
}

// Prober is a Guest whose Pods can be told when to turn ready, and when to exit. Either function may be nil.
type Prober interface {
	Probe(Readiness, func(*corev1.Pod) *Exit)
}
