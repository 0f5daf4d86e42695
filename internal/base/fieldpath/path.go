// Package fieldpath addresses values inside JSON objects.
//
// A path reads spec.roles[0].template or metadata.labels["app.kubernetes.io/name"].
// An element of a list whose elements have names may be given by name, as in
// containers[name=web]. In a pattern, [*] stands for any element and * for any key.
package fieldpath

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Step is a key of a map or an element of a list.
type Step struct {
	// Key is the map's key or, in a list, the element's name if it has one.
	Key string
	// Index is the position in a list, or -1 if only the name is known.
	Index  int
	InList bool
	// Any matches every key or element.
	Any bool
}

// Path leads from an object's root to a value.
type Path []Step

// Key returns the path to a key of the map at p.
func (p Path) Key(key string) Path { return append(slices.Clip(p), Step{Key: key}) }

// Index returns the path to an element of the list at p.
func (p Path) Index(i int) Path { return append(slices.Clip(p), Step{Index: i, InList: true}) }

// Named returns the path to the element of the list at p that has this name.
func (p Path) Named(name string) Path {
	return append(slices.Clip(p), Step{Key: name, Index: -1, InList: true})
}

// Each returns the pattern for every element of the list at p.
func (p Path) Each() Path { return append(slices.Clip(p), Step{InList: true, Any: true}) }

var (
	plainKey = regexp.MustCompile(`^[\w$-]+$`)
	nextStep = regexp.MustCompile(`^(?:\.([\w$-]+|\*)|\[(\d{1,9}|\*|)\]|\[name=([^\]]+)\]|\[("(?:[^"\\]|\\.)*")\])`)
)

func (p Path) String() string {
	var b strings.Builder
	for _, s := range p {
		switch {
		case s.InList && s.Any:
			b.WriteString("[*]")
		case s.InList && s.Key != "":
			b.WriteString("[name=" + s.Key + "]")
		case s.InList:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case s.Any:
			b.WriteString(".*")
		case plainKey.MatchString(s.Key):
			b.WriteString("." + s.Key)
		default:
			b.WriteString("[" + strconv.Quote(s.Key) + "]")
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// Parse reads a path or a pattern.
func Parse(text string) (Path, error) {
	rest := text
	if !strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, ".") {
		rest = "." + rest
	}
	var p Path
	for rest != "" {
		m := nextStep.FindStringSubmatch(rest)
		switch {
		case m == nil:
			return nil, fmt.Errorf(`path %q: cannot read %q: write a.b[0], a[name=x] or a["key.with.dots"]`, text, rest)
		case m[1] == "*":
			p = append(p, Step{Any: true})
		case m[1] != "":
			p = p.Key(m[1])
		case m[3] != "":
			p = p.Named(m[3])
		case m[4] != "":
			key, err := strconv.Unquote(m[4])
			if err != nil {
				return nil, fmt.Errorf("path %q: bad quoting in %s", text, m[4])
			}
			p = p.Key(key)
		case m[2] == "" || m[2] == "*":
			p = p.Each()
		default:
			i, _ := strconv.Atoi(m[2]) // at most nine digits
			p = p.Index(i)
		}
		rest = rest[len(m[0]):]
	}
	return p, nil
}

// MustParse is Parse for constants.
func MustParse(text string) Path {
	p, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return p
}

// Covers reports whether other is at or below the path or pattern p.
func (p Path) Covers(other Path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], Step.matches)
}

func (s Step) matches(other Step) bool {
	switch {
	case s.InList != other.InList:
		return false
	case s.Any:
		return true
	case !s.InList || s.Key != "":
		return s.Key == other.Key
	}
	return s.Index == other.Index
}

// General returns p with [*] for every element, which names the field in a schema.
func (p Path) General() Path {
	general := slices.Clone(p)
	for i, s := range general {
		if s.InList {
			general[i] = Step{InList: true, Any: true}
		}
	}
	return general
}
