// Package importer turns manifests, or the text of a bug report, into cases:
// lists of objects to apply in order.
package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios/internal/paste"
	"github.com/settle/settle/scenarios/internal/row"
)

// ErrNoManifest is the cause when a text holds no usable custom resource.
var ErrNoManifest = errors.New("no usable custom resource")

// Result is what a text holds.
type Result struct {
	Cases [][]object.Object
	// Scenarios are the scenario files that were pasted into it.
	Scenarios []document.Document
	Notes     document.Notes
	// Incomplete holds, by case, the first step of the text that the case lacks.
	Incomplete map[int]string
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
	instead  []string
	advice   string
	unserved *object.UnservedError
}

// Import reads text. Fragments in it are laid over samples.
func Import(text string, catalog *shape.Catalog, samples []*unstructured.Unstructured) (Result, error) {
	read := func(text string) (Result, error) {
		im := &importer{catalog: catalog, samples: samples, text: text, mentioned: map[string]bool{}, timeline: newTimeline(nil, cue{})}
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
	result, err := read(body)
	result.Notes.Addf(0, "read the issue's body and comments out of the JSON; line numbers count from the start of the body")
	return result, err
}

func (im *importer) run() (Result, error) {
	documents, err := im.manifests()
	if err != nil {
		return Result{}, err
	}
	im.wellFormed = len(documents) > 0
	for _, doc := range documents {
		if err := im.addAll(doc, origin{}); err != nil {
			return Result{}, err
		}
	}
	var page paste.Page
	if !im.wellFormed {
		if page, err = paste.Read(im.text, &im.Notes); err != nil {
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
		if err = im.nothingUsable(page.Prose); im.unserved != nil {
			im.unserved.Err, err = err, im.unserved
		}
		return Result{}, err
	}
	return im.Result, nil
}

// topKey tells the keys of a manifest from prose that happens to parse as YAML.
var topKey = regexp.MustCompile(`^[a-z_.][\w.-]*$`)

// manifests returns the documents of the text if that is nothing but well-formed manifests.
func (im *importer) manifests() ([]document.Document, error) {
	documents, err := new(document.Reader).Read(im.text)
	if documents = slices.DeleteFunc(documents, object.IsFiller); err == nil {
		_, err = object.All(documents)
	}
	if errors.Is(err, document.ErrLimit) {
		return nil, err
	}
	intact := err == nil && len(documents) > 0
	for _, doc := range documents {
		fields, _ := doc.Value.(map[string]any)
		for key := range fields {
			intact = intact && topKey.MatchString(key)
		}
	}
	var notes document.Notes
	if !intact || !paste.Intact(row.Split(strings.TrimRight(im.text, " \n")), &notes) {
		return nil, nil
	}
	im.Notes.Add(notes)
	return documents, nil
}

// incomplete records that the current case lacks a step of the text.
func (im *importer) incomplete(line int, format string, args ...any) {
	if im.Incomplete == nil {
		im.Incomplete = map[int]string{}
	}
	if im.Incomplete[len(im.done)] == "" {
		im.Incomplete[len(im.done)] = fmt.Sprintf("at line %d, ", line) + fmt.Sprintf(format, args...)
	}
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
