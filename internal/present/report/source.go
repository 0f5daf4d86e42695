package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim/trace"
)

// Source is a line of the operator's own code. File starts from the working folder.
type Source struct {
	File string `json:"file" output:"verbatim"`
	Line int    `json:"line"`
}

// SourceOf returns the innermost line of f's site that lies below the working folder, or nil.
func SourceOf(f *result.Finding) *Source {
	i := slices.IndexFunc(f.Trace, func(e *trace.Entry) bool { return len(e.Frames) > 0 && e.Site() == f.Site })
	here, err := os.Getwd()
	if i < 0 || err != nil {
		return nil
	}
	for _, frame := range f.Trace[i].Frames {
		if file, err := filepath.Rel(here, frame.File); err == nil && filepath.IsLocal(file) && !strings.HasPrefix(file, "vendor/") {
			return &Source{filepath.ToSlash(file), frame.Line}
		}
	}
	return nil
}
