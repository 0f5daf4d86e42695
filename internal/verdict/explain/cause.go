package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/result"
)

var (
	probeOrParent = regexp.MustCompile(`^.*(Probe|volumes)\b.*$|^.*\.(\w+)$`)

	// wrappers only lead to a child's fields.
	wrappers = []string{"metadata", "spec", "status", "template", "containers", "initContainers"}
	// userKeyed are the maps whose keys differ from case to case.
	userKeyed = []string{"labels", "annotations", "nodeSelector", "matchLabels", "limits", "requests"}
)

// cause leaves out names and values, which differ between cases of one bug.
func cause(f *result.Finding) string {
	parts := []string{string(f.Property)}
	switch {
	case f.Mechanism != "":
		parts = append(parts, f.Mechanism)
	case f.Guessed && len(f.Fields) > 0:
		// Any of the defaults inside one partial value may be the one to show, and probes are alike, as are volumes.
		parts = append(parts, probeOrParent.ReplaceAllString(f.Fields[0], "$1$2"))
	case len(f.Fields) > 0:
		parts = append(parts, blamedField(f))
	}
	if len(f.Blame) > 0 && f.Mechanism == "" {
		writer, _, _ := strings.Cut(f.Blame[0].Values[1].Writer, ", at ")
		parts = append(parts, writer)
	}
	return strings.Join(parts, "; ")
}

// blamedField names the field that an operator handles as one piece: code that
// ignores a child's tolerations ignores all that is in them.
func blamedField(f *result.Finding) string {
	path, err := fieldpath.Parse(f.Fields[0])
	if err != nil {
		return f.Fields[0]
	}
	ofChild := len(f.Blame) > 0 && f.Blame[0].Path == f.Fields[0]
	if i := slices.IndexFunc(path, func(step fieldpath.Step) bool {
		return !step.InList && (ofChild && !slices.Contains(wrappers, step.Key) || slices.Contains(userKeyed, step.Key))
	}); i >= 0 {
		path = path[:i+1]
	}
	return path.General().String()
}

// Field names a field of a resource as its schema does, without the positions and keys that differ from case to case.
func Field(path fieldpath.Path) string {
	if i := slices.IndexFunc(path, func(step fieldpath.Step) bool { return !step.InList && slices.Contains(userKeyed, step.Key) }); i >= 0 {
		path = path[:i+1]
	}
	return strings.TrimSuffix(path.General().String(), "[*]")
}
