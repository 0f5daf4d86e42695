package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/settle/settle/internal/verdict/result"
)

// Source is a line of the operator's own code. File starts from the working folder.
type Source struct {
	File string `json:"file" output:"verbatim"`
	Line int    `json:"line"`
}

// SourceOf returns the innermost line of f's site that lies below the working folder, or nil.
func SourceOf(f *result.Finding) *Source {
	here, err := os.Getwd()
	if err != nil {
		return nil
	}
	// The previous build, which runs first, may have the same site in another folder.
	for _, e := range slices.Backward(f.Trace) {
		if e.Site() != f.Site {
			continue
		}
		for _, frame := range e.Frames {
			if file, err := filepath.Rel(here, frame.File); err == nil && filepath.IsLocal(file) && !strings.HasPrefix(file, "vendor/") {
				return &Source{filepath.ToSlash(file), frame.Line}
			}
		}
	}
	return nil
}
