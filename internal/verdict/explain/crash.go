package explain

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/trace"
)

const (
	stackLines = 12
	// identifyingFrames is how many frames tell one crash from another.
	identifyingFrames = 3
)

var (
	lineNumber = regexp.MustCompile(`:\d+`)
	varying    = regexp.MustCompile(`"[^"]*"|\b[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b|0x[[:xdigit:]]+|\d+`)
	word       = regexp.MustCompile(`[\w.:/@-]*\w`)

	notTheOperators = []string{
		"runtime", "panic(", "internal/", "created by", "testing", "sigs.k8s.io/controller-runtime/",
		"github.com/settle/settle/sim.", "github.com/settle/settle/sim/internal",
	}
)

func unrest(s *evidence.Snapshot) *result.Finding {
	summary, stack, _ := strings.Cut(s.Unrest.Detail, "\n")
	return &result.Finding{Summary: summary, Detail: ownFrames(stack)}
}

// Crash describes a panic or an exit. It is known by its message and its top frames, less what varies.
func Crash(s *evidence.Snapshot) *result.Finding {
	f := unrest(s)
	f.Property = suite.NoPanic
	if i := slices.IndexFunc(s.Span, func(e *trace.Entry) bool { return e.Kind == trace.Panic || e.Kind == trace.Exit }); i >= 0 {
		cite(s, f, s.Span[i])
		f.Fields = s.EditedPaths()
	}
	frames := cmp.Or(f.Site, strings.Join(f.Detail[:min(len(f.Detail), identifyingFrames)], ", "))
	message := word.ReplaceAllStringFunc(secrets.Erase(f.Summary), func(w string) string {
		if s.Gives(w) || s.Gives(path.Base(w)) {
			return "0"
		}
		return w
	})
	f.Mechanism = strings.TrimSpace(varying.ReplaceAllString(message, "N") + " " + lineNumber.ReplaceAllString(frames, ""))
	return f
}

// ownFrames keeps the top of a stack dump, without the runtime's and the simulator's frames.
func ownFrames(dump string) (lines []string) {
	all := strings.Split(dump, "\n")
	for i := 0; i+1 < len(all) && len(lines) < stackLines; i++ {
		function, place := all[i], all[i+1]
		if !strings.HasPrefix(place, "\t") || slices.ContainsFunc(notTheOperators, func(prefix string) bool {
			return strings.HasPrefix(function, prefix)
		}) {
			continue
		}
		place, _, _ = strings.Cut(strings.TrimSpace(place), " +0x")
		function = function[:max(0, strings.LastIndex(function, "("))]
		lines = append(lines, fmt.Sprintf("at %s (%s)", function[strings.LastIndex(function, "/")+1:], place[strings.LastIndex(place, "/")+1:]))
	}
	return lines
}
