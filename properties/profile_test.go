package properties_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"
	"time"
)

// owners say whose work a function is. Libraries, such as the codecs, have no owner and count for their nearest caller that has.
var owners = []struct {
	name      string
	functions *regexp.Regexp
}{
	{"simulator", regexp.MustCompile(`/settle/sim[./]`)},
	{"operator", regexp.MustCompile(`/settle/operator/|controller-runtime/pkg/(internal|cache|manager|builder|controller)|client-go/(tools/cache|rest/watch)`)},
	{"search", regexp.MustCompile(`/settle/(internal|scenarios)[./]`)},
	{"controllers", regexp.MustCompile(`k8s.io/kubernetes/pkg/controller[./]`)},
	{"server", regexp.MustCompile(`k8s.io/(apiserver|apiextensions-apiserver|kubernetes/(plugin|pkg/registry))/`)},
}

// profile starts the CPU profiler. The function that it returns reports each owner's share of the samples.
func profile(b *testing.B) (report func()) {
	file, err := os.Create(filepath.Join(b.TempDir(), "cpu"))
	must(b, err)
	if pprof.StartCPUProfile(file) != nil {
		return func() {} // -cpuprofile has the profiler
	}
	return func() {
		pprof.StopCPUProfile()
		must(b, file.Close())
		text, err := exec.Command("go", "tool", "pprof", "-traces", file.Name()).Output()
		must(b, err)
		shares, total := map[string]time.Duration{}, time.Duration(0)
		for _, sample := range regexp.MustCompile(`-+\+-+\n`).Split(string(text), -1)[1:] {
			amount, stack, _ := strings.Cut(strings.TrimSpace(sample), " ")
			if took, err := time.ParseDuration(amount); err == nil {
				shares[ownerOf(stack)] += took
				total += took
			}
		}
		for owner, took := range shares {
			b.ReportMetric(100*float64(took)/float64(total), "%"+owner)
		}
	}
}

func ownerOf(stack string) string {
	for function := range strings.Lines(stack) {
		for _, owner := range owners {
			if owner.functions.MatchString(function) {
				return owner.name
			}
		}
	}
	return "runtime"
}
