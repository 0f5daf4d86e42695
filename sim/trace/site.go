package trace

import (
	"fmt"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var libraries = []string{
	"runtime.", "runtime/", "net/", "sync.", "reflect.", "k8s.io/", "golang.org/x/",
	"sigs.k8s.io/controller-runtime/", "github.com/settle/settle/sim.", "github.com/settle/settle/sim/internal/",
}

// qualifiers are a function's package and receiver.
var qualifiers = regexp.MustCompile(`^[^.]*\.(\(.*\)\.)?`)

// siteDepth reaches past the helper through which an operator makes all its writes.
const siteDepth = 3

// Site returns the innermost places in the operator's own code that led to e,
// as "file.go:line function", or "" if none is known.
func (e *Entry) Site() string {
	var places []string
	frames := runtime.CallersFrames(e.Callers)
	for more := len(e.Callers) > 0; more && len(places) < siteDepth; {
		var f runtime.Frame
		f, more = frames.Next()
		if !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) }) {
			places = append(places, fmt.Sprintf("%s:%d %s", path.Base(f.File), f.Line, qualifiers.ReplaceAllString(path.Base(f.Function), "")))
		}
	}
	return strings.Join(places, ", called from ")
}
