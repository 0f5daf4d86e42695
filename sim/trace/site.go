package trace

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Frame is a place in a program.
type Frame struct {
	Function, File string
	Line           int
}

// library matches the functions of Go's standard library, of Kubernetes' clients, of loggers and of settle.
var library = regexp.MustCompile(`^(?:(?:bufio|bytes|context|crypto|database|encoding|errors|fmt|internal|io|iter|log|maps|net|os|reflect|runtime|slices|sort|` +
	`strings|sync|syscall|testing|text|time|0settle)[./]|golang\.org/x/|go\.uber\.org/|github\.com/go-logr/|k8s\.io/(?:api|client-go|klog|utils)|` +
	`sigs\.k8s\.io/controller-runtime|github\.com/settle/settle/sim(?:\.|/internal/))`)

// qualifiers are a function's package and receiver.
var qualifiers = regexp.MustCompile(`^[^.]*\.(\(.*\)\.)?`)

// siteDepth reaches past the helper through which an operator makes all its writes.
const siteDepth = 3

// OwnFrames returns the innermost frames of a stack that are the operator's own, and no library's.
func OwnFrames(stack []Frame) (own []Frame) {
	for _, f := range stack {
		if len(own) < siteDepth && !library.MatchString(f.Function) {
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
