// Package shape says what may stand where in an object, from a CRD's schema or
// from the Go type of a built-in kind.
package shape

import (
	"maps"
	"regexp"
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
)

// Type is a set of JSON types.
type Type uint8

// The types.
const (
	Object Type = 1 << iota
	List
	String
	Integer
	Fraction
	Bool

	Scalar = String | Integer | Fraction | Bool
)

// Shape describes a value.
type Shape struct {
	Type Type
	// Fields are an object's named keys.
	Fields   map[string]*Shape
	Required []string
	// Rest describes a list's elements, or the values under an object's other keys.
	Rest *Shape

	enum    []string
	pattern func() *regexp.Regexp
}

// Any takes every value.
var Any = func() *Shape {
	s := &Shape{Type: Object | List | Scalar}
	s.Rest = s
	return s
}()

// Is reports whether s allows one of the types in t.
func (s *Shape) Is(t Type) bool { return s.Type&t != 0 }

// Field returns the shape under key, or nil, and whether the schema names that key.
func (s *Shape) Field(key string) (field *Shape, named bool) {
	if field, named = s.Fields[key]; named || !s.Is(Object) {
		return field, named
	}
	return s.Rest, false
}

// Names reports whether s, which may be nil, has a field of this name.
func (s *Shape) Names(key string) bool { return s != nil && s.Fields[key] != nil }

// At returns the shape at path, or nil.
func (s *Shape) At(path fieldpath.Path) *Shape {
	for _, step := range path {
		switch {
		case s == nil || step.InList && !s.Is(List):
			return nil
		case step.InList:
			s = s.Rest
		default:
			s, _ = s.Field(step.Key)
		}
	}
	return s
}

// HasTypeOf reports whether value is of one of s's types. Null is of all.
func (s *Shape) HasTypeOf(value any) bool {
	switch value.(type) {
	case map[string]any:
		return s.Is(Object)
	case []any:
		return s.Is(List)
	case string:
		return s.Is(String)
	case int64:
		return s.Is(Integer)
	case float64:
		return s.Is(Fraction)
	case bool:
		return s.Is(Bool)
	}
	return true
}

// Takes is HasTypeOf, and also holds a string to the schema's enum and pattern.
func (s *Shape) Takes(value any) bool {
	text, isString := value.(string)
	if !isString || !s.Is(String) {
		return s.HasTypeOf(value)
	}
	if s.pattern != nil && s.pattern() != nil && !s.pattern().MatchString(text) {
		return false
	}
	return len(s.enum) == 0 || slices.Contains(s.enum, text)
}

// Fit is how well a value agrees with a shape.
type Fit struct {
	// Named counts the keys that the schema names.
	Named int
	// Unknown, Mistyped and Missing are the places that disagree.
	Unknown, Mistyped, Missing []fieldpath.Path
	// misshapen says that a mistyped value is, or should be, a map or a list.
	misshapen bool
}

// Misfits counts what the value has and should not.
func (f Fit) Misfits() int { return len(f.Unknown) + len(f.Mistyped) }

// Close reports whether the misfits are few and slight: each has two known keys beside it, past the given number.
func (f Fit) Close(given int) bool {
	return !f.misshapen && (f.Misfits() == 0 || f.Named-given >= 2*f.Misfits())
}

// Fit compares value with s.
func (s *Shape) Fit(value any) Fit {
	var fit Fit
	s.fit(value, nil, &fit)
	return fit
}

func (s *Shape) fit(value any, path fieldpath.Path, fit *Fit) {
	if s == Any {
		return
	}
	if !s.HasTypeOf(value) {
		fit.Mistyped = append(fit.Mistyped, slices.Clone(path))
		fit.misshapen = fit.misshapen || !s.Is(Scalar) || !(&Shape{Type: Scalar}).HasTypeOf(value)
		return
	}
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			s.Rest.fit(element, append(path, fieldpath.Step{Index: i, InList: true}), fit)
		}
	case map[string]any:
		for _, key := range s.Required {
			if value[key] == nil {
				fit.Missing = append(fit.Missing, path.Key(key))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			field, named := s.Field(key)
			if named {
				fit.Named++
			}
			if field == nil {
				fit.Unknown = append(fit.Unknown, path.Key(key))
			} else {
				field.fit(value[key], append(path, fieldpath.Step{Key: key}), fit)
			}
		}
	}
}
