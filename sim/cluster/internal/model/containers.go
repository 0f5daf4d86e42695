package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"github.com/settle/settle/sim/fault"
)

// The exit codes of a container that does not end in good order.
const (
	crashed     = 1
	killed      = 137
	interrupted = 143
)

const (
	// crashTime is how long a container that is about to crash runs.
	crashTime = 3 * time.Second
	// maxEnds is how often a container that ends by itself is restarted. It then
	// stays in back-off, so that the cluster can rest. A Job gives up sooner by default.
	maxEnds = 7
	// The kubelet restarts a container at once, and then after a delay that doubles.
	firstBackOff, longestBackOff = 10 * time.Second, 5 * time.Minute
)

// container is what the runtime knows of one.
type container struct {
	image  image
	starts int32
	// started and ended are about the latest start. ended is nil while it runs.
	started         time.Time
	ended, previous *corev1.ContainerStateTerminated
	// waiting says why it does not start.
	waiting *corev1.ContainerStateWaiting
	// retry is when it starts again, or zero if it is done.
	retry time.Time
	ready bool
	// crashes are those that a fault has yet to cause. ends counts its own, and failures both, in a row.
	crashes, ends, failures int
}

func (s *podState) container(name string) *container {
	if s.containers[name] == nil {
		s.containers[name] = &container{}
	}
	return s.containers[name]
}

func (c *container) running() bool { return c.starts > 0 && c.ended == nil }
func (c *container) done() bool    { return c.ended != nil && c.retry.IsZero() }

func (c *container) stop(code int32) {
	c.ended = &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Completed", StartedAt: seconds(c.started), FinishedAt: seconds(time.Now())}
	if c.ready = false; code != 0 {
		c.ended.Reason = "Error"
	}
}

// run brings the containers up to the present: the init containers in order, and then the rest together.
func (t turn) run() {
	if !t.mounted {
		if why := t.mountObstacle(); why != "" {
			t.container(slices.Concat(t.pod.Spec.InitContainers, t.pod.Spec.Containers)[0].Name).waiting = &corev1.ContainerStateWaiting{Reason: t.defaultWait(), Message: why}
			return
		}
		t.mounted = true
	}
	for i := range t.pod.Spec.InitContainers {
		spec := &t.pod.Spec.InitContainers[i]
		c := t.advance(spec, false)
		if c.starts == 0 {
			return
		}
		if c.running() && !podutil.IsRestartableInitContainer(spec) {
			c.stop(0)
			c.ready = true
		}
	}
	t.initialized = true
	for i := range t.pod.Spec.Containers {
		t.advance(&t.pod.Spec.Containers[i], true)
	}
	if t.allDone() {
		t.stopAll(0) // the sidecars
	}
}

// advance ends, restarts and probes one container. Only a main one ends by itself.
func (t turn) advance(spec *corev1.Container, main bool) *container {
	c := t.container(spec.Name)
	switch {
	case c.done() || c.starts == 0:
	case c.image.given != spec.Image:
		if c.running() {
			c.stop(0)
		}
		c.retry, c.ends, c.failures = time.Now(), 0, 0
	case !c.running():
	case c.crashes > 0 && t.reached(c.started.Add(crashTime)):
		c.crashes--
		t.exit(spec, c, crashed)
	case main:
		if exit := t.exitOf(t.pod); exit.After >= 0 && t.reached(c.started.Add(exit.After)) {
			c.ends++
			t.exit(spec, c, exit.Code)
		}
	}
	if !c.running() && !c.done() && c.ends <= maxEnds && t.reached(c.retry) {
		if c.waiting = t.startObstacle(spec); c.waiting == nil {
			c.starts++
			c.image, c.started, c.previous, c.ended, c.retry = resolve(spec.Image), time.Now(), c.ended, nil, time.Time{}
		}
	}
	if c.running() {
		delay := probeDelay(spec)
		if t.Readiness != nil {
			delay = t.Readiness(t.pod)
		}
		c.ready = delay >= 0 && t.reached(c.started.Add(delay)) && t.reached(t.faultEnd(fault.Unready, t.pod))
	}
	return c
}

// exit ends a container, and plans its restart if its policy asks for one.
func (t turn) exit(spec *corev1.Container, c *container, code int32) {
	if c.stop(code); !podutil.ContainerShouldRestart(*spec, t.pod.Spec, code) {
		return
	}
	if time.Since(c.started) > 2*longestBackOff {
		c.failures = 0
	}
	delay := time.Second
	if c.failures > 0 {
		delay = min(firstBackOff<<min(c.failures-1, 5), longestBackOff)
		c.waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff", Message: "back-off " + delay.String() + " restarting failed container=" + spec.Name}
	}
	c.failures++
	c.retry = time.Now().Add(delay)
}

// stopAll ends the containers that run, and gives up on the rest.
func (t turn) stopAll(code int32) {
	for _, c := range t.containers {
		if c.running() {
			c.stop(code)
		}
		if c.retry = (time.Time{}); c.starts > 0 {
			c.waiting = nil
		}
	}
}

func (t turn) allDone() bool {
	return !slices.ContainsFunc(t.pod.Spec.Containers, func(spec corev1.Container) bool { return !t.container(spec.Name).done() })
}

func (t turn) phase() corev1.PodPhase {
	switch {
	case t.allDone():
		return t.outcome()
	case slices.ContainsFunc(t.pod.Spec.Containers, func(spec corev1.Container) bool { return t.container(spec.Name).starts == 0 }):
		return corev1.PodPending
	}
	return corev1.PodRunning
}

// outcome is the phase of a Pod whose containers will run no more.
func (t turn) outcome() corev1.PodPhase {
	for _, spec := range t.pod.Spec.Containers {
		if ended := t.container(spec.Name).ended; ended == nil || ended.ExitCode != 0 {
			return corev1.PodFailed
		}
	}
	return corev1.PodSucceeded
}

// probeDelay is how long after its start a container passes its probes.
func probeDelay(spec *corev1.Container) (delay time.Duration) {
	for _, probe := range []*corev1.Probe{spec.StartupProbe, spec.ReadinessProbe} {
		if probe != nil {
			delay = max(delay, time.Duration(max(probe.InitialDelaySeconds, 1))*time.Second)
		}
	}
	return delay
}
