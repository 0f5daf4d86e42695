package document

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"
)

// Document is one YAML or JSON document, or a part of one.
type Document struct {
	// Node has the lines, counted from the start of the file, and the text as it was typed.
	Node *yaml.Node
	// Value is what kubectl reads: maps, slices, strings, bools, int64, float64 and nil.
	Value any
}

// Reader reads the documents of one input, in one piece or in many, and holds
// all of them together to the limits.
type Reader struct{ documents, aliased, aliasedBytes int }

// Count counts one more document, or element of a List, against the limit.
func (r *Reader) Count(line int) error {
	if r.documents++; r.documents > MaxDocuments {
		return TooMany(line)
	}
	return nil
}

// Read returns the documents in text, less the empty ones.
func (r *Reader) Read(text string) ([]Document, error) {
	var documents []Document
	for line, parts := 1, 0; text != ""; parts++ {
		part := text[:documentEnd(text)]
		doc, err := r.document(part, line)
		if err != nil {
			return nil, err
		}
		if doc.Value != nil {
			documents = append(documents, doc)
		}
		// An empty document may stand before each of the others.
		if len(documents) > MaxDocuments || parts > 2*MaxDocuments {
			return nil, TooMany(line)
		}
		text, line = text[len(part):], line+strings.Count(part, "\n")
	}
	return documents, nil
}

// All returns the documents in a file's bytes.
func All(data []byte) ([]Document, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	return new(Reader).Read(text)
}

// Value reads text that holds a single value.
func Value(text string) (any, error) {
	documents, err := new(Reader).Read(text)
	if err != nil {
		return nil, err
	}
	doc, err := Single(documents)
	return doc.Value, err
}

// Single returns the only one of documents, or an empty one if there is none.
func Single(documents []Document) (Document, error) {
	switch len(documents) {
	case 0:
		return Document{Node: &yaml.Node{Line: 1}}, nil
	case 1:
		return documents[0], nil
	}
	return Document{}, Errorf(documents[1].Node.Line, "a second document starts here, where one was expected")
}

var separator = regexp.MustCompile(`^---(?:\s|$)`)

// documentEnd returns where the first document ends: before a separator, or between two JSON objects.
func documentEnd(text string) int {
	if stream := json.NewDecoder(strings.NewReader(text)); stream.Decode(&struct{}{}) == nil {
		if end := int(stream.InputOffset()); strings.HasPrefix(strings.TrimSpace(text[end:]), "{") {
			return end
		}
	}
	end, started := 0, false
	for row := range strings.Lines(text) {
		if started && separator.MatchString(row) {
			break
		}
		end, started = end+len(row), started || !strings.ContainsAny(row[:1], "%#\n")
	}
	return end
}

var versionDirective = regexp.MustCompile(`\A((?:#.*\n|\n)*)%YAML 1\.2`)

func (r *Reader) document(text string, line int) (Document, error) {
	text = versionDirective.ReplaceAllString(text, "$1")
	node, err := parse(text)
	if body := strings.TrimPrefix(text, "---"); err != nil && json.Valid([]byte(body)) {
		text = withoutSurrogates(body)
		node, err = parse(text)
	}
	if err != nil {
		return Document{}, syntaxError(err, text, line)
	} else if node == nil {
		return Document{}, nil
	}
	Renumber(node, func(n int) int { return n + line - 1 })
	if err := r.check(node, 0, false); err != nil {
		return Document{}, err
	}
	doc := Document{Node: node}
	data, err := kubeyaml.YAMLToJSON([]byte(text))
	if err != nil { // its message may quote a secret
		return Document{}, Errorf(node.Line, "not valid YAML: this document has a wrong tag, a wrong << or too many aliases, or a .inf or .nan that needs quotes")
	}
	err = utiljson.Unmarshal(data, &doc.Value)
	return doc, err
}

// withoutSurrogates respells valid JSON, since YAML has no escapes in pairs.
func withoutSurrogates(text string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	data, _ := json.Marshal(value)
	return string(data)
}

// parse returns the nodes of a document, or nil if it is empty.
func parse(text string) (*yaml.Node, error) {
	var root yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&root)
	if err == nil {
		if err = decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return root.Content[0], nil
		} else if err == nil {
			err = errors.New("did not find expected <document start>")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return nil, err
}
