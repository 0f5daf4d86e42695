package child

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
	"time"
)

// clusterTime matches the times that the server, the kubelet and Kubernetes' controllers write.
var clusterTime = regexp.MustCompile(`^"(creationTimestamp|deletionTimestamp|lastTransitionTime|lastUpdateTime|lastProbeTime|lastHeartbeatTime|startTime|completionTime|startedAt|finishedAt)":$`)

// Clock shows a process the real time at which each virtual time passed. A
// virtual time reads the same for the whole run, and order is kept.
type Clock struct {
	// Epoch is when the run starts, in virtual time. Earlier times are real.
	Epoch time.Time

	mu    sync.Mutex
	marks []mark
	// deadlines are the times that were first shown before they had come.
	deadlines map[string]time.Time
}

type mark struct{ virtual, real time.Time }

// translate rewrites the virtual times in JSON that was made at the virtual time now.
func (c *Clock) translate(data []byte, now time.Time) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now = now.Truncate(time.Second); len(c.marks) == 0 || now.After(c.marks[len(c.marks)-1].virtual) {
		c.marks = append(c.marks, mark{now, time.Now()})
	}
	const length = len("2006-01-02T15:04:05Z")
	data = bytes.Clone(data)
	for end := 0; ; {
		next := bytes.Index(data[end:], []byte(`Z"`))
		if next < 0 {
			return data
		}
		end += next + 1
		start := end - length
		if start < len(`"":"`) || data[start-1] != '"' {
			continue
		}
		key := data[max(0, bytes.LastIndexByte(data[:start-3], '"')) : start-1]
		virtual, err := time.Parse(time.RFC3339, string(data[start:end]))
		if err == nil && !virtual.Before(c.Epoch) && clusterTime.Match(key) {
			copy(data[start:end], c.real(string(key), virtual).UTC().Format(time.RFC3339))
		}
	}
}

func (c *Clock) real(key string, virtual time.Time) time.Time {
	key += virtual.String()
	if shown, ok := c.deadlines[key]; ok {
		return shown
	}
	i, _ := slices.BinarySearchFunc(c.marks, virtual, func(m mark, t time.Time) int { return m.virtual.Compare(t) })
	if i < len(c.marks) {
		return c.marks[i].real
	}
	last := c.marks[i-1]
	const longestGrace = 365 * 24 * time.Hour
	if virtual.Sub(last.virtual) > longestGrace {
		return virtual // no clock of the cluster's wrote it
	}
	if c.deadlines == nil {
		c.deadlines = map[string]time.Time{}
	}
	c.deadlines[key] = last.real.Add(virtual.Sub(last.virtual))
	return c.deadlines[key]
}
