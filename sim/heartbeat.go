package sim

import (
	"fmt"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/sim/trace"
)

var (
	digits      = regexp.MustCompile(`[\d.]+`)
	statusPath  = fieldpath.MustParse("status")
	bookkeeping = map[string]bool{"resourceVersion": true, "generation": true, "managedFields": true}
)

// heartbeat reports whether a change moved only times and numbers in a status,
// and whether there were numbers among them: a counter may be progress.
func heartbeat(c trace.Change) (is, counts bool) {
	if c.Type != watch.Modified {
		return false, false
	}
	before, errBefore := runtime.DefaultUnstructuredConverter.ToUnstructured(c.Old)
	after, errAfter := runtime.DefaultUnstructuredConverter.ToUnstructured(c.Object.Object)
	if errBefore != nil || errAfter != nil {
		return false, false
	}
	for _, d := range fieldpath.Diff(before, after) {
		if len(d.Path) > 1 && d.Path[0].Key == "metadata" && bookkeeping[d.Path[1].Key] {
			continue
		}
		was, now := fmt.Sprint(d.Old), fmt.Sprint(d.New)
		if !statusPath.Covers(d.Path) || digits.ReplaceAllString(was, "") != digits.ReplaceAllString(now, "") {
			return false, false
		}
		if _, err := time.Parse(time.RFC3339Nano, now); err != nil {
			counts = true
		}
	}
	return true, counts
}
