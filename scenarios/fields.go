package scenarios

import (
	"reflect"
	"strings"
)

// field is a key of the file format, as a struct's JSON tags declare it.
type field struct {
	key      string
	index    []int
	required bool
}

func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
			fields = append(fields, field{key: key, index: f.Index, required: options == ""})
		}
	}
	return fields
}
