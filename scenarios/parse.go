package scenarios

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/fieldpath"
	"github.com/settle/settle/scenarios/internal/document"
	"github.com/settle/settle/scenarios/internal/suggest"
)

// Parse reads a file that holds one scenario, and validates it. An unknown key
// is an error. The name is for messages. [Import] reads a file of several.
func Parse(name string, data []byte) (Scenario, error) {
	documents, err := readFile(data)
	switch {
	case err != nil:
		return Scenario{}, document.In(name, err)
	case len(documents) == 0:
		return Scenario{}, document.In(name, document.Errorf(1, `the file is empty: a scenario starts with "settle: %d"`, Version))
	case len(documents) > 1:
		return Scenario{}, document.In(name, document.Errorf(documents[1].Node.Line,
			"a second document starts here, where one scenario was expected"))
	}
	s, err := decodeScenario(documents[0])
	return s, document.In(name, err)
}

func readFile(data []byte) ([]document.Document, error) {
	text, err := readText(data)
	if err != nil {
		return nil, err
	}
	return new(document.Reader).Read(text, 1)
}

func readText(data []byte) (string, error) {
	text, err := document.Text(data)
	if err != nil {
		return "", err
	}
	return text, document.Screen(text)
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
	if err := decode(doc, nil, reflect.ValueOf(&s).Elem()); err != nil {
		return Scenario{}, err
	}
	if p := s.check(); p != nil {
		return Scenario{}, &document.Error{Line: doc.At(p.path).Node.Line, Cause: p}
	}
	return s, nil
}

// decode stores doc, which lies at path in the file, in target.
func decode(doc document.Document, path fieldpath.Path, target reflect.Value) error {
	node := document.Resolve(doc.Node)
	want := func(what string) error { return document.Errorf(doc.Node.Line, "%s: expected %s", path, what) }
	fields, isMap := doc.Value.(map[string]any)
	switch t := target.Addr().Interface().(type) {
	case *metav1.Duration:
		var err error
		if t.Duration, err = time.ParseDuration(node.Value); err != nil {
			return want("a duration such as 30s, 5m or 48h")
		}
		return nil
	case *unstructured.Unstructured:
		return decode(doc, path, reflect.ValueOf(&t.Object).Elem())
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return decode(doc, path, target.Elem())
	case reflect.Struct:
		if word, isWord := doc.Value.(string); isWord && slices.Contains([]string{"restart", "upgrade", "settle"}, word) {
			return want(strconv.Quote(word + ": true"))
		} else if !isMap {
			return want("keys and values")
		}
		return decodeStruct(doc, path, target)
	case reflect.Map:
		if !isMap {
			return want("keys and values")
		}
		target.Set(reflect.ValueOf(fields))
	case reflect.Slice:
		list, isList := doc.Value.([]any)
		if !isList {
			return want("a list")
		}
		target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
		for i := range list {
			if err := decode(doc.At(fieldpath.Path{}.Index(i)), path.Index(i), target.Index(i)); err != nil {
				return err
			}
		}
	case reflect.String:
		if node.Kind != yaml.ScalarNode || doc.Value == nil {
			return want("text")
		}
		// As written, so that "error: 500" and "name: no" need no quotes.
		target.SetString(node.Value)
	case reflect.Bool:
		b, isBool := doc.Value.(bool)
		if !isBool {
			return want("true or false")
		}
		target.SetBool(b)
	case reflect.Uint64:
		n, err := strconv.ParseUint(node.Value, 10, 64)
		if err != nil {
			return want("a whole number from 0 to 18446744073709551615")
		}
		target.SetUint(n)
	default:
		n, isInt := doc.Value.(int64)
		if !isInt || target.OverflowInt(n) {
			return want("a whole number")
		}
		target.SetInt(n)
	}
	return nil
}

func decodeStruct(doc document.Document, path fieldpath.Path, target reflect.Value) error {
	fields := fieldsOf(target.Type())
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	pairs := document.Resolve(doc.Node).Content
	for i := 0; i < len(pairs); i += 2 {
		key := pairs[i]
		known := slices.Index(keys, key.Value)
		if known < 0 {
			where := ""
			if len(path) > 0 {
				where = " in " + path.String()
			}
			return document.Errorf(key.Line, "unknown key %.60q%s: %s", key.Value, where, suggest.Hint(key.Value, keys))
		}
		value := doc.At(fieldpath.Path{}.Key(key.Value))
		if err := decode(value, path.Key(key.Value), target.FieldByIndex(fields[known].index)); err != nil {
			return err
		}
	}
	return nil
}
