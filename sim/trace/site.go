package trace

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Frame is a place in a program.
type Frame struct {
	Function, File string
	Line           int
}

var libraries = []string{
	"runtime.", "runtime/", "net.", "net/", "os.", "os/", "crypto/", "database/", "sync.", "reflect.", "golang.org/x/",
	"k8s.io/api", "k8s.io/client-go/", "k8s.io/klog", "k8s.io/utils/", "sigs.k8s.io/controller-runtime/",
	"github.com/settle/settle/sim.", "github.com/settle/settle/sim/internal/", "0settle/",
}

// qualifiers are a function's package and receiver.
var qualifiers = regexp.MustCompile(`^[^.]*\.(\(.*\)\.)?`)

// siteDepth reaches past the helper through which an operator makes all its writes.
const siteDepth = 3

// OwnFrames returns the innermost frames of a stack that are the operator's own, and no library's.
func OwnFrames(stack []Frame) (own []Frame) {
	for _, f := range stack {
		if len(own) < siteDepth && !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) }) {
			own = append(own, f)
		}
	}
	return own
}

// Site returns the places in the operator's own code that led to e, as
// "file.go:line function", or "" if none is known.
func (e *Entry) Site() string {
	var places []string
	for _, f := range e.Frames {
		places = append(places, fmt.Sprintf("%s:%d %s", path.Base(f.File), f.Line, qualifiers.ReplaceAllString(path.Base(f.Function), "")))
	}
	return strings.Join(places, ", called from ")
}
