package document

import (
	"reflect"
	"strings"
)

// Field is a key of a file format, as a struct's JSON tags declare it.
type Field struct {
	Key      string
	Index    []int
	Required bool
}

// FieldsOf lists the keys of a struct.
func FieldsOf(t reflect.Type) []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		if key, options, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			fields = append(fields, Field{Key: key, Index: f.Index, Required: options == ""})
		}
	}
	return fields
}
