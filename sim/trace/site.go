package trace

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

var libraries = []string{
	"runtime.", "runtime/", "net/", "sync.", "reflect.", "k8s.io/", "golang.org/x/",
	"sigs.k8s.io/controller-runtime/", "github.com/settle/settle/sim.", "github.com/settle/settle/sim/internal/",
}

// Site returns the innermost place in the operator's own code that led to e,
// as "folder/file.go:line function", or "" if none is known.
func (e *Entry) Site() string {
	frames := runtime.CallersFrames(e.Callers)
	for more := len(e.Callers) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if !slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) }) {
			return fmt.Sprintf("%s/%s:%d %s", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line, path.Base(f.Function))
		}
	}
	return ""
}
