package scenarios

import (
	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
)

// Parse reads a file that holds one scenario, and validates it. An unknown key
// is an error. The name is for messages. [Import] reads a file of several.
func Parse(name string, data []byte) (Scenario, error) {
	documents, err := document.All(data)
	if err != nil {
		return Scenario{}, document.In(name, err)
	}
	if len(documents) == 0 {
		return Scenario{}, document.In(name, document.Errorf(1, `the file is empty: a scenario starts with "settle: %d"`, Version))
	}
	doc, err := document.Single(documents)
	if err != nil {
		return Scenario{}, document.In(name, err)
	}
	s, err := decodeScenario(doc)
	return s, document.In(name, err)
}

var versionPath = fieldpath.Path{}.Key("settle")

func decodeScenario(doc document.Document) (Scenario, error) {
	// The version goes first: a newer file's keys are no slips of the pen.
	stated := doc.At(versionPath)
	switch version, _ := stated.Value.(int64); {
	case stated.Value == nil:
		return Scenario{}, document.Errorf(stated.Node.Line, `the key "settle" is missing: a scenario starts with "settle: %d"`, Version)
	case version < 1:
		return Scenario{}, document.Errorf(stated.Node.Line, `settle: the format's version is a number: write "settle: %d"`, Version)
	case version > Version:
		return Scenario{}, document.Errorf(stated.Node.Line, "%s", tooNew(version))
	}
	var s Scenario
	if err := doc.Decode(&s); err != nil {
		return Scenario{}, err
	}
	if p := s.check(); p != nil {
		return Scenario{}, &document.Error{Line: doc.At(p.path).Node.Line, Cause: p}
	}
	return s, nil
}
