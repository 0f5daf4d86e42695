// Package importer turns manifests, or the text of a bug report, into cases:
// lists of objects to apply in order.
package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/scenarios/internal/document"
	"github.com/settle/settle/scenarios/internal/object"
	"github.com/settle/settle/scenarios/internal/paste"
	"github.com/settle/settle/scenarios/internal/row"
	"github.com/settle/settle/scenarios/internal/shape"
)

// ErrNoManifest is the cause when a text holds no usable custom resource.
var ErrNoManifest = errors.New("no usable custom resource")

// Result is what a text holds.
type Result struct {
	Cases [][]object.Object
	// Scenarios are the scenario files that were pasted into it.
	Scenarios []document.Document
	Notes     document.Notes
}

type importer struct {
	Result
	catalog *shape.Catalog
	samples []*unstructured.Unstructured
	reader  document.Reader
	text    string
	// wellFormed manifests are taken as they are.
	wellFormed bool
	timeline
	// removed is the first half of a diff of a fragment, until the second comes.
	removed map[string]any
	// mentioned remembers which kinds the text names.
	mentioned map[string]bool

	// The work so far, against the limits.
	rebuiltLines, fragments, copiedBytes int
	// instead says what the text holds in place of a custom resource, and advice what to do about the first.
	instead []string
	advice  string
}

// Import reads text. Fragments in it are laid over samples.
func Import(text string, catalog *shape.Catalog, samples []*unstructured.Unstructured) (Result, error) {
	read := func(text string) (Result, error) {
		im := &importer{catalog: catalog, samples: samples, text: text, mentioned: map[string]bool{}}
		return im.run()
	}
	body, isIssue := paste.Issue(text)
	if !isIssue {
		result, err := read(text)
		if !errors.Is(err, ErrNoManifest) {
			return result, err
		}
		// Only now, since a report's logs may hold JSON with a body too.
		if body, isIssue = paste.IssueInside(text); !isIssue {
			return result, err
		}
	}
	if err := document.Screen(body); err != nil {
		return Result{}, err
	}
	result, err := read(body)
	result.Notes.Addf(0, "read the issue's body and comments out of the JSON; line numbers count from the start of the body")
	return result, err
}

func (im *importer) run() (Result, error) {
	text := im.text
	objects, err := im.manifests(text)
	if err != nil {
		return Result{}, err
	}
	im.wellFormed = len(objects) > 0
	for _, o := range objects {
		if err := im.add(o, origin{}); err != nil {
			return Result{}, err
		}
	}
	var page paste.Page
	if !im.wellFormed {
		if page, err = paste.Read(text, &im.Notes); err != nil {
			return Result{}, err
		}
	}
	for _, block := range page.Blocks {
		im.hear(block.Prose)
		if err := im.block(block); err != nil {
			return Result{}, err
		}
	}
	if im.Cases = im.finish(); len(im.Cases) == 0 && len(im.Scenarios) == 0 {
		return Result{}, im.nothingUsable(page.Prose)
	}
	return im.Result, nil
}

// topKey tells the keys of a manifest from prose that happens to parse as YAML.
var topKey = regexp.MustCompile(`^[a-z_.][\w.-]*$`)

// manifests returns the objects in text if that is nothing but well-formed manifests.
func (im *importer) manifests(text string) ([]object.Object, error) {
	documents, err := new(document.Reader).Read(text, 1)
	var objects []object.Object
	if err == nil {
		objects, err = object.All(documents)
	}
	if errors.Is(err, document.ErrLimit) {
		return nil, err
	}
	for _, doc := range documents {
		fields, _ := doc.Value.(map[string]any)
		for key := range fields {
			if !topKey.MatchString(key) {
				return nil, nil
			}
		}
	}
	var notes document.Notes
	if len(objects) == 0 || !paste.Intact(row.Split(strings.TrimRight(text, " \n")), &notes) {
		return nil, nil
	}
	im.Notes.Add(notes)
	return objects, nil
}

// leaveOut notes a thing that is of no use, which also explains a text that has nothing else.
func (im *importer) leaveOut(line int, thing, advice string) {
	im.Notes.Addf(line, "left out %s", thing)
	im.holds(line, thing, advice)
}

func (im *importer) holds(line int, thing, advice string) {
	if len(im.instead) < 4 {
		im.instead = append(im.instead, fmt.Sprintf("%s (line %d)", thing, line))
	}
	if im.advice == "" {
		im.advice = advice
	}
}

func (im *importer) nothingUsable(prose []row.Row) error {
	things, advice := paste.Identify(prose)
	if im.advice != "" {
		advice = im.advice
	}
	things = append(im.instead, things...)
	switch {
	case strings.TrimSpace(im.text) == "":
		return document.Errorf(0, "%w: the text is empty", ErrNoManifest)
	case len(things) == 0:
		things = []string{"only prose"}
	}
	return document.Errorf(0, "%w: the text holds %s: %s", ErrNoManifest, strings.Join(things, "; "), advice)
}
