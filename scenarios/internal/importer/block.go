package importer

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios/internal/outline"
	"github.com/settle/settle/scenarios/internal/paste"
	"github.com/settle/settle/scenarios/internal/row"
)

// maxRebuiltLines bounds the lines of one input whose indentation is rebuilt.
const maxRebuiltLines = 20_000

// identityKeys counts apiVersion, kind, metadata and name, which fit every schema.
const identityKeys = 4

// origin is how an object was shown.
type origin struct {
	elided, quoted bool
	side           paste.Side
	// nodeAt returns the line of a field and its text as typed, or those of the nearest field that it knows.
	nodeAt func(fieldpath.Path) *yaml.Node
}

// in returns from for an object of which doc holds what lies below the given depth.
func (from origin) in(doc document.Document, depth int) origin {
	from.nodeAt = func(path fieldpath.Path) *yaml.Node { return doc.At(path[min(depth, len(path)):]).Node }
	return from
}

func (im *importer) block(b paste.Block) error {
	// These count only if the block turns out to be of use.
	var repairs document.Notes
	rows, elided := paste.Repair(b.Rows, &repairs)
	from := origin{elided: elided, quoted: b.Quoted, side: b.Side}
	flat := paste.Flat(rows)
	if flat && strings.HasPrefix(rows[0].Text, "- apiVersion:") {
		rows[0].Text = rows[0].Text[len("- "):] // an element of a List
	}
	kind := im.header(rows, flat)
	s := im.catalog.Of(kind)
	doc, syntaxErr := im.parse(rows, s, &repairs)
	if errors.Is(syntaxErr, document.ErrLimit) {
		return syntaxErr
	}
	fields, _ := doc.Value.(map[string]any)
	_, hasItems := fields["items"]
	switch {
	case fields["settle"] != nil && fields["steps"] != nil:
		im.Scenarios = append(im.Scenarios, doc)
		return nil
	case flat && (kind.Kind == "List" || hasItems && fields["items"] == nil):
		return nil
	case syntaxErr == nil && !flat && (holdsObjects(doc.Value) || s != nil && fields["name"] == nil):
		im.Notes.Add(repairs)
		return im.addAll(doc, from)
	case kind.Kind == "", syntaxErr == nil && !flat: // a kind with a name and nothing else is a reference
		return im.fragment(b, pieceOf(rows, doc, flat, syntaxErr), from, repairs)
	case !flat && strings.HasSuffix(kind.Kind, "List"):
		return syntaxErr
	case s == nil:
		return im.unknownKind(kind, b.Line())
	}

	if err := im.chargeRebuild(rows); err != nil {
		return err
	}
	reading, err := outline.New(rows).Read(s, nil)
	if flat {
		repairs.Addf(b.Line(), "the indentation is lost: rebuilt it from the schema of %s", kind.Kind)
	} else if err == nil && !reading.Repeats && s.Fit(reading.Object).Close(identityKeys) {
		repairs.Addf(document.LineOf(syntaxErr), "%v; rebuilt the indentation from the schema of %s, so check the result", syntaxErr, kind.Kind)
	} else {
		err = syntaxErr
	}
	switch {
	case err != nil && im.catalog.IsCustom(kind):
		// To go on without it could turn a failing case into one that passes.
		return err
	case err != nil:
		im.leaveOut(document.LineOf(err), fmt.Sprintf("a %s that cannot be read: %v", kind.Kind, err), "")
		return nil
	}
	im.Notes.Add(repairs)
	im.Notes.Add(reading.Notes)
	from.nodeAt = reading.NodeAt
	return im.add(object.New(reading.Object, b.Line()), from)
}

func (im *importer) chargeRebuild(rows []row.Row) error {
	if im.rebuiltLines += len(rows); im.rebuiltLines > maxRebuiltLines {
		return document.Errorf(rows[0].Line, "the YAML that is invalid or has lost its indentation is %w of %d lines", document.ErrLimit, maxRebuiltLines)
	}
	return nil
}

// header finds the kind that rows state, whether or not they parse.
func (im *importer) header(rows []row.Row, flat bool) schema.GroupVersionKind {
	stated := map[string]string{}
	nested := false
	row.Structure(rows, func(i int, e row.Entry) {
		key := strings.Trim(e.Key, `"'`)
		onTop := !nested || e.Dashes == nil && rows[i].Indent() <= rows[0].Indent() && (!flat || stated["apiVersion"] != "")
		if (key == "apiVersion" || key == "kind") && onTop && stated[key] == "" && (e.Dashes == nil || i > 0) {
			value, _, _ := strings.Cut(e.Value, " ")
			stated[key] = strings.Trim(value, `"',`)
		}
		nested = nested || e.Opens() || e.Dashes != nil || e.Key != "" && strings.HasPrefix(e.Value, "{")
	})
	return im.completeKind(schema.FromAPIVersionAndKind(stated["apiVersion"], stated["kind"]))
}

// parse reads rows as they are, or else with the white space that suits s best. s may be nil.
func (im *importer) parse(rows []row.Row, s *shape.Shape, notes *document.Notes) (document.Document, error) {
	best, err := im.read(rows)
	if err == nil || errors.Is(err, document.ErrLimit) {
		return best, err
	}
	ways, repair := paste.Indentations(rows)
	fewest, rival := math.MaxInt, false
	for _, way := range ways {
		doc, wayErr := im.read(way)
		if wayErr != nil {
			continue
		}
		misfits := 0
		if s != nil {
			misfits = s.Fit(doc.Value).Misfits()
		}
		if misfits < fewest {
			best, fewest, rival = doc, misfits, false
		} else if misfits == fewest && !reflect.DeepEqual(doc.Value, best.Value) {
			rival = true
		}
	}
	if best.Node == nil {
		return best, err
	}
	notes.Addf(document.LineOf(err), "%s", repair)
	if rival {
		notes.Addf(document.LineOf(err), "ambiguous: tabs of another width would fit too, and give another object")
	}
	return best, nil
}

func (im *importer) read(rows []row.Row) (document.Document, error) {
	lineOf := func(n int) int { return rows[min(max(n, 1), len(rows))-1].Line }
	documents, err := im.reader.Read(row.Join(rows))
	if err != nil {
		return document.Document{}, &document.Error{Line: lineOf(document.LineOf(err)), Cause: err}
	}
	if len(documents) != 1 {
		return document.Document{}, document.Errorf(rows[0].Line, "expected one document")
	}
	document.Renumber(documents[0].Node, lineOf)
	return documents[0], nil
}

// holdsObjects tells an object, a List or the elements of one from a fragment.
func holdsObjects(value any) bool {
	fields, _ := value.(map[string]any)
	list, isList := value.([]any)
	if !isList && fields["kind"] == nil {
		list, isList = fields["items"].([]any)
	}
	if isList && len(list) > 0 {
		fields, _ = list[0].(map[string]any)
		return fields["kind"] != nil && fields["metadata"] != nil
	}
	_, hasKind := fields["kind"].(string)
	_, hasSpec := fields["spec"]
	return hasKind && (fields["metadata"] != nil || hasSpec || fields["apiVersion"] != nil && fields["name"] == nil)
}

func (im *importer) addAll(doc document.Document, from origin) error {
	items := object.Items(doc)
	if list, isList := doc.Value.([]any); isList {
		items = nil
		for i, element := range list {
			items = append(items, document.Document{Node: doc.Node.Content[i], Value: element})
		}
	}
	for _, item := range items {
		fields, _ := item.Value.(map[string]any)
		if _, hasKind := fields["kind"].(string); !hasKind {
			im.leaveOut(item.Node.Line, "an element of a List that has no kind", "")
		} else if err := im.add(object.New(fields, item.Node.Line), from.in(item, 0)); err != nil {
			return err
		}
	}
	return nil
}
