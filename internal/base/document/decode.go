package document

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/suggest"
)

// Decode stores d in the struct that target points to, by its JSON tags. An unknown key is an
// error. A string gets the text as it was typed, so that 1.10, 0755 and no need no quotes.
func (d Document) Decode(target any) error { return d.decode(nil, reflect.ValueOf(target).Elem()) }

// decode stores d, which lies at path in the file, in target.
func (d Document) decode(path fieldpath.Path, target reflect.Value) error {
	node := Resolve(d.Node)
	expect := func(ok bool, what string) error {
		if ok {
			return nil
		}
		return Errorf(d.Node.Line, "%s: expected %s", path, what)
	}
	if node.Tag == "!!null" {
		return nil
	}
	var err error
	fields, isMap := d.Value.(map[string]any)
	switch t := target.Addr().Interface().(type) {
	case *metav1.Duration:
		t.Duration, err = time.ParseDuration(node.Value)
		return expect(err == nil, "a duration such as 30s, 5m or 48h")
	case *uint64:
		*t, err = strconv.ParseUint(node.Value, 10, 64)
		return expect(err == nil, "a whole number from 0 to 18446744073709551615")
	case *unstructured.Unstructured:
		return d.decode(path, reflect.ValueOf(&t.Object).Elem())
	case *map[string]any:
		*t = fields
		return expect(isMap, "keys and values")
	case json.Unmarshaler:
		return expect(viaJSON(d.Value, t), "another kind of value")
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.decode(path, target.Elem())
	case reflect.Struct, reflect.Map:
		if word, isWord := d.Value.(string); isWord && isSwitch(target.Type(), word) {
			return expect(false, strconv.Quote(word+": true"))
		} else if !isMap {
			return expect(false, "keys and values")
		}
		return d.decodeEntries(path, target)
	case reflect.Slice:
		list, isList := d.Value.([]any)
		target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
		err = expect(isList, "a list")
		for i := 0; i < len(list) && err == nil; i++ {
			err = d.At(fieldpath.Path{}.Index(i)).decode(path.Index(i), target.Index(i))
		}
		return err
	case reflect.String:
		target.SetString(node.Value)
		return expect(node.Kind == yaml.ScalarNode, "text")
	case reflect.Bool:
		return expect(viaJSON(d.Value, target.Addr().Interface()), "true or false")
	case reflect.Float64:
		return expect(viaJSON(d.Value, target.Addr().Interface()), "a number")
	}
	return expect(viaJSON(d.Value, target.Addr().Interface()), "a whole number")
}

func viaJSON(value, target any) bool {
	data, err := json.Marshal(value)
	return err == nil && json.Unmarshal(data, target) == nil
}

// isSwitch reports whether t is a struct with a bool of this key.
func isSwitch(t reflect.Type, key string) bool {
	return t.Kind() == reflect.Struct &&
		slices.ContainsFunc(FieldsOf(t), func(f Field) bool { return f.Key == key && t.FieldByIndex(f.Index).Type.Kind() == reflect.Bool })
}

func (d Document) decodeEntries(path fieldpath.Path, target reflect.Value) error {
	var keys []string
	var fields []Field
	if target.Kind() == reflect.Map {
		target.Set(reflect.MakeMap(target.Type()))
	} else {
		fields = FieldsOf(target.Type())
	}
	for _, f := range fields {
		keys = append(keys, f.Key)
	}
	seen := map[string]bool{}
	for _, e := range entries(Resolve(d.Node)) {
		var into reflect.Value
		switch known := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, e.key) }); {
		case seen[e.key]:
			continue
		case target.Kind() == reflect.Map:
			into = reflect.New(target.Type().Elem()).Elem()
		case known >= 0:
			into = target.FieldByIndex(fields[known].Index)
		case len(path) == 0:
			return Errorf(e.value.Line, "unknown key %.60q: %s", e.key, suggest.Hint(e.key, keys))
		default:
			return Errorf(e.value.Line, "unknown key %.60q in %s: %s", e.key, path, suggest.Hint(e.key, keys))
		}
		if err := (Document{Node: e.value, Value: d.Value.(map[string]any)[e.key]}).decode(path.Key(e.key), into); err != nil {
			return err
		}
		if seen[e.key] = true; target.Kind() == reflect.Map {
			target.SetMapIndex(reflect.ValueOf(e.key).Convert(target.Type().Key()), into)
		}
	}
	return nil
}
