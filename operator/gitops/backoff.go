package gitops

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	defaultRetryLimit = 5
	// Whatever the policy says, retries neither spin nor sleep long past the end of an outage.
	shortestWait = time.Second
	longestWait  = 5 * time.Minute
)

func policyOf(spec v1alpha1.ApplicationSpec) v1alpha1.SyncPolicy {
	return ptr.Deref(spec.SyncPolicy, v1alpha1.SyncPolicy{})
}

// retryOf is the retry policy of automated syncs.
func retryOf(spec v1alpha1.ApplicationSpec) v1alpha1.Retry {
	return ptr.Deref(policyOf(spec).Retry, v1alpha1.Retry{Limit: defaultRetryLimit})
}

// backoff holds its times in seconds.
type backoff struct{ duration, factor, maxDuration float64 }

func parseBackoff(spec *v1alpha1.Backoff) (b backoff, err error) {
	spec = cmp.Or(spec, &v1alpha1.Backoff{})
	b.factor = float64(max(ptr.Deref(spec.Factor, 2), 1))
	if b.duration, err = parseSeconds(cmp.Or(spec.Duration, "5s")); err != nil {
		return backoff{}, fmt.Errorf("duration: %w", err)
	}
	if b.maxDuration, err = parseSeconds(cmp.Or(spec.MaxDuration, "3m")); err != nil {
		return backoff{}, fmt.Errorf("maxDuration: %w", err)
	}
	return b, nil
}

func parseSeconds(text string) (float64, error) {
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return float64(seconds), nil
	}
	duration, err := time.ParseDuration(text)
	return duration.Seconds(), err
}

// before is the wait before the given retry, counted from 1.
func (b backoff) before(retry int64) time.Duration {
	if b.duration <= 0 {
		return shortestWait
	}
	seconds := min(b.duration*math.Pow(b.factor, float64(retry)), b.maxDuration, longestWait.Seconds())
	return time.Duration(max(seconds, shortestWait.Seconds()) * float64(time.Second))
}

// remaining is what is left at now of a wait that began at since. A start that is unknown, or that
// another clock put in the future, holds nothing up.
func remaining(wait time.Duration, since *metav1.Time, now time.Time) time.Duration {
	if since == nil || since.After(now) {
		return 0
	}
	return max(since.Add(wait).Sub(now), 0)
}
