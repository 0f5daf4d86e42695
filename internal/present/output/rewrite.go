package output

import (
	"reflect"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

// rewriter copies a value, and changes the strings and scenarios on the way. Either function may be nil.
type rewriter struct {
	text     func(string) string
	scenario secrets.Visit
}

func rewrite[T any](r rewriter, value T) T {
	r.replace(reflect.ValueOf(&value).Elem())
	return value
}

// replace sets v to a changed copy of itself. It never writes through a pointer, slice or map that v had.
func (r rewriter) replace(v reflect.Value) {
	if v.IsZero() {
		return
	}
	switch v.Type() {
	case reflect.TypeFor[trace.Trace](), reflect.TypeFor[*trace.Entry](), reflect.TypeFor[[]byte]():
		return // raw material, which is never shown as it is
	case reflect.TypeFor[string]():
		if r.text != nil {
			v.SetString(r.text(v.String()))
		}
		return
	case reflect.TypeFor[scenarios.Scenario]():
		if r.scenario != nil {
			v.Set(reflect.ValueOf(edited(v.Interface().(scenarios.Scenario), r.scenario)))
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(r.copyOf(v.Elem()).Addr())
	case reflect.Interface:
		v.Set(r.copyOf(v.Elem()))
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("output") != "verbatim" {
				r.replace(value)
			}
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			r.replace(v.Index(i))
		}
	case reflect.Map:
		changed := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			changed.SetMapIndex(r.copyOf(key), r.copyOf(value))
		}
		v.Set(changed)
	}
}

func (r rewriter) copyOf(v reflect.Value) reflect.Value {
	changed := reflect.New(v.Type()).Elem()
	changed.Set(v)
	r.replace(changed)
	return changed
}
