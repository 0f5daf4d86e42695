package document

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle/settle/internal/fieldpath"
)

// Document is one YAML or JSON document.
type Document struct {
	// Node has the lines, counted from the start of the file.
	Node *yaml.Node
	// Value is made of maps, slices, strings, bools, int64, float64 and nil.
	Value any
}

// Reader reads the documents of one input, in one piece or in many, and holds
// all of them together to the limits.
type Reader struct {
	documents    int
	aliased      int
	aliasedBytes int
}

// Count counts one more document, or element of a List, against the limit.
func (r *Reader) Count(line int) error {
	if r.documents++; r.documents > MaxDocuments {
		return TooMany(line)
	}
	return nil
}

// Read returns the documents in text, which starts at the given line, less the empty ones.
func (r *Reader) Read(text string, line int) ([]Document, error) {
	if err := checkCharacters(text, line); err != nil {
		return nil, err
	}
	var documents []Document
	for text != "" {
		var part string
		part, text = cutDocument(text)
		nodes, err := parse(part, line)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			value, err := r.value(node, 0, false)
			if err != nil {
				return nil, err
			}
			if value != nil {
				documents = append(documents, Document{Node: node, Value: value})
			}
			if len(documents) > MaxDocuments {
				return nil, TooMany(node.Line)
			}
		}
		line += strings.Count(part, "\n")
	}
	return documents, nil
}

// Value reads text that holds a single value.
func Value(text string) (any, error) {
	documents, err := new(Reader).Read(text, 1)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, Errorf(documents[1].Node.Line, "a second document starts here")
	}
	return documents[0].Value, nil
}

func isSeparator(row string) bool {
	rest, found := strings.CutPrefix(row, "---")
	return found && (rest == "" || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}

// cutDocument splits text before its next separator.
func cutDocument(text string) (first, rest string) {
	offset, started := 0, false
	for row := range strings.Lines(text) {
		if started && isSeparator(row) {
			break
		}
		started = started || !strings.ContainsAny(row[:1], "%#\n")
		offset += len(row)
	}
	return text[:offset], text[offset:]
}

var versionDirective = regexp.MustCompile(`\A((?:#.*\n|\n)*)%YAML 1\.2`)

func parse(text string, line int) ([]*yaml.Node, error) {
	var jsonErr error
	if body := strings.TrimPrefix(text, "---"); strings.HasPrefix(strings.TrimSpace(body), "{") {
		var nodes []*yaml.Node
		if nodes, jsonErr = parseJSON(body, line); jsonErr == nil || errors.Is(jsonErr, ErrLimit) {
			return nodes, jsonErr
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(versionDirective.ReplaceAllString(text, "$1")))
	var nodes []*yaml.Node
	for {
		var root yaml.Node
		switch err := decoder.Decode(&root); {
		case errors.Is(err, io.EOF):
			return nodes, nil
		case err != nil && jsonErr != nil:
			return nil, jsonErr
		case err != nil:
			return nil, syntaxError(err, text, line)
		}
		shift(&root, line-1)
		nodes = append(nodes, root.Content...)
	}
}

func shift(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		shift(child, lines)
	}
}

var (
	parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// For these the parser names the line before the block that holds the fault.
	inBlock = regexp.MustCompile(`^did not find expected (key|'-' indicator)`)
)

func syntaxError(err error, text string, first int) error {
	m := parserMessage.FindStringSubmatch(err.Error())
	if m == nil {
		return Errorf(first, "not valid YAML")
	}
	line, _ := strconv.Atoi(m[1]) // absent on the first line
	line, cause := max(line, 1), m[2]
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil {
		before, _, _ := strings.Cut(text, "*"+anchor[1])
		return Errorf(first+strings.Count(before, "\n"), "not valid YAML: a value that starts with * needs quotes, or an anchor before it")
	}
	switch {
	case strings.HasPrefix(cause, "exceeded max depth"):
		return TooDeep(first + line - 1)
	case strings.Contains(cause, "cannot start any token"):
		cause = "a line is indented with a tab, or a value that starts with @, % or ` needs quotes"
	case inBlock.MatchString(cause):
		line, cause = stoppedAt(text, line), cause+": check the indentation and the quotes"
	case strings.Contains(cause, "<document start>"):
		line, cause = stoppedAt(text, line), "text follows the end of the document"
	}
	return Errorf(first+line-1, "not valid YAML: %s", cause)
}

// stoppedAt parses text again, a byte at a time, to see where the parser stops.
// It looks ahead, so the few lines before that are then tried in turn.
func stoppedAt(text string, from int) int {
	source := &trickle{text: text}
	if !fails(source) {
		return from
	}
	end := source.offset
	for range 4 {
		previous := strings.LastIndexByte(strings.TrimRight(text[:end], "\n"), '\n')
		if previous < 0 || !fails(strings.NewReader(text[:previous])) {
			break
		}
		end = previous
	}
	return strings.Count(strings.TrimRight(text[:end], "\n"), "\n") + 1
}

func fails(source io.Reader) bool {
	decoder := yaml.NewDecoder(source)
	for {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
}

type trickle struct {
	text   string
	offset int
}

func (t *trickle) Read(p []byte) (int, error) {
	if t.offset == len(t.text) {
		return 0, io.EOF
	}
	p[0] = t.text[t.offset]
	t.offset++
	return 1, nil
}

// At returns the part of d at path. Past what exists, it has the node of the
// deepest part that does, and no value.
func (d Document) At(path fieldpath.Path) Document {
	value, _ := path.Get(d.Value)
	node := d.Node
	for _, step := range path {
		next := child(Resolve(node), step)
		if next == nil {
			break
		}
		node = next
	}
	return Document{Node: node, Value: value}
}

func child(node *yaml.Node, step fieldpath.Step) *yaml.Node {
	if node.Kind == yaml.SequenceNode && step.InList && step.Index >= 0 && step.Index < len(node.Content) {
		return node.Content[step.Index]
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i]; key.Value == step.Key {
			// A map or a list starts on the line after its key, and people look for the key.
			atKey := *node.Content[i+1]
			atKey.Line = key.Line
			return &atKey
		}
	}
	return nil
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
