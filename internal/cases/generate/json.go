package generate

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/settle/settle/internal/base/fieldpath"
)

type object = map[string]any

func asObject(v any) object { o, _ := v.(object); return o }
func asList(v any) []any    { l, _ := v.([]any); return l }
func asString(v any) string { s, _ := v.(string); return s }
func nameOf(v any) string   { return asString(asObject(v)["name"]) }
func equal(a, b any) bool   { return reflect.DeepEqual(a, b) }

func clone[T any](v T) T {
	copied, _ := runtime.DeepCopyJSONValue(v).(T)
	return copied
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func contains(list []any, v any) bool {
	return slices.ContainsFunc(list, func(e any) bool { return equal(e, v) })
}

func valueAt(root any, path fieldpath.Path) any {
	v, _ := path.Get(root)
	return v
}

// dig follows map keys.
func dig(v any, keys ...string) any {
	for _, key := range keys {
		v = asObject(v)[key]
	}
	return v
}

// plain turns any Go value into what decoding its JSON gives.
func plain(v any) (decoded any, err error) {
	text, err := json.Marshal(v)
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	return decoded, err
}

// values lists JSON values, with Go's int widened as a decoder would.
func values(list ...any) []any {
	for i, v := range list {
		if n, ok := v.(int); ok {
			list[i] = int64(n)
		}
	}
	return list
}

// words lists the strings in text.
func words(text string) []any { return anys(strings.Fields(text)) }

func anys[T any](list []T) []any {
	out := make([]any, len(list))
	for i, v := range list {
		out[i] = v
	}
	return out
}

func namesIn(list any) []any {
	var names []any
	for _, e := range asList(list) {
		if name := nameOf(e); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// quantityOf reads a number or a quantity.
func quantityOf(v any) (apiresource.Quantity, bool) {
	text, isString := v.(string)
	if !isString {
		text = jsonText(v)
	}
	q, err := apiresource.ParseQuantity(text)
	return q, err == nil
}

// exceeds reports whether a and b are both amounts, and a is the greater.
func exceeds(a, b any) bool {
	x, okX := quantityOf(a)
	y, okY := quantityOf(b)
	return okX && okY && x.Cmp(y) > 0
}

// element returns the path to list[i], which carries its name if that is unique.
func element(at fieldpath.Path, list []any, i int) fieldpath.Path {
	path, name := at.Index(i), nameOf(list[i])
	for j, other := range list {
		if j != i && nameOf(other) == name {
			return path
		}
	}
	path[len(at)].Key = name
	return path
}

// visit calls fn for v and all that is in it, in a fixed order.
func visit(v any, at fieldpath.Path, fn func(v any, at fieldpath.Path)) {
	fn(v, at)
	switch v := v.(type) {
	case object:
		for _, key := range sortedKeys(v) {
			visit(v[key], at.Key(key), fn)
		}
	case []any:
		for i := range v {
			visit(v[i], element(at, v, i), fn)
		}
	}
}

// pair gives, for each element of now, the index of its earlier self in old, or -1.
func pair(old, now []any) []int {
	earlier, taken := slices.Repeat([]int{-1}, len(now)), make([]bool, len(old))
	for _, same := range []func(a, b any) bool{
		equal,
		func(a, b any) bool { return nameOf(a) == nameOf(b) },
	} {
		for i := range now {
			for j := 0; j < len(old) && earlier[i] < 0; j++ {
				if !taken[j] && same(old[j], now[i]) {
					earlier[i], taken[j] = j, true
				}
			}
		}
	}
	return earlier
}

// differences returns the innermost paths at which two values differ.
func differences(old, now any, at fieldpath.Path) []fieldpath.Path {
	if equal(old, now) {
		return nil
	}
	var paths []fieldpath.Path
	keys := object{}
	maps.Copy(keys, asObject(old))
	maps.Copy(keys, asObject(now))
	for _, key := range sortedKeys(keys) {
		paths = append(paths, differences(dig(old, key), dig(now, key), at.Key(key))...)
	}
	before, after := asList(old), asList(now)
	earlier := pair(before, after)
	for i, j := range earlier {
		var was any
		if j >= 0 {
			was = before[j]
		}
		paths = append(paths, differences(was, after[i], element(at, after, i))...)
	}
	for j := range before {
		if !slices.Contains(earlier, j) {
			paths = append(paths, differences(before[j], nil, element(at, before, j))...)
		}
	}
	if paths == nil {
		return []fieldpath.Path{at}
	}
	return paths
}

// jsonText encodes a value that was decoded from JSON, which cannot fail.
func jsonText(v any) string {
	encoded, _ := json.Marshal(v)
	return string(encoded)
}
