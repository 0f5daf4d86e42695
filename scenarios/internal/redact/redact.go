// Package redact replaces secrets by numbered placeholders.
//
// A placeholder is a number and not a digest, since a weak password is soon
// found from its digest. It is valid base64 and a valid name, so it fits nearly
// any field.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/settle/settle/internal/fieldpath"
)

// Visit replaces the secrets in a value that lies at path in an object of the
// given kind, in place where it can, and returns the result.
type Visit func(kind string, path fieldpath.Path, value any) any

// All calls walk twice: to learn the secrets, and then to replace them. Both
// times walk must pass the same values to visit, in the same order.
func All(walk func(visit Visit)) {
	r := &redactor{numbers: map[string]int{}, taken: map[int]bool{}, names: map[string]bool{}, spreads: map[string]bool{}}
	walk(r.visit)
	r.learned = true
	for _, value := range r.order {
		r.number(value)
	}
	// The longest go first, since one secret may be the start of another.
	slices.SortStableFunc(r.order, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range r.order {
		if r.spreads[value] && !r.names[value] {
			pairs = append(pairs, value, r.replace(value, false))
		}
	}
	r.elsewhere = strings.NewReplacer(pairs...)
	walk(r.visit)
}

type redactor struct {
	learned bool
	// order lists the secrets as first seen, and numbers holds their placeholders' numbers.
	order   []string
	numbers map[string]int
	taken   map[int]bool
	last    int
	// names are the strings that serve as a name somewhere.
	names map[string]bool
	// spreads marks the secrets that elsewhere replaces under any key.
	spreads   map[string]bool
	elsewhere *strings.Replacer
}

var (
	placeholder      = regexp.MustCompile(`redacted(\d{8}|\d{4})`)
	wholePlaceholder = regexp.MustCompile(`^(?:redacted\d{4}(?:\d{4})?|\{"redacted":"redacted\d+"\})$`)
)

// firstNumeric is the placeholder 0 for a secret that is a number.
const firstNumeric = 1_999_000_000

func (r *redactor) number(value string) int {
	n, seen := r.numbers[value]
	if !r.learned {
		if !seen {
			r.numbers[value], r.order = 0, append(r.order, value)
		}
		return 0
	}
	if n == 0 {
		for r.last++; r.taken[r.last]; {
			r.last++
		}
		n, r.numbers[value] = r.last, r.last
	}
	return n
}

// replace returns the placeholder for a secret, or while learning the secret itself.
func (r *redactor) replace(value string, spreads bool) string {
	r.reserve(value)
	if value == "" || wholePlaceholder.MatchString(value) {
		return value
	}
	n := r.number(value)
	if !r.learned {
		r.spreads[value] = r.spreads[value] || spreads && distinctive(value)
		return value
	}
	text := fmt.Sprintf("redacted%04d", n)
	if n > 9999 {
		text = fmt.Sprintf("redacted%08d", n)
	}
	// The server insists that a registry's credentials are JSON.
	if strings.HasPrefix(strings.TrimSpace(value), "{") && json.Valid([]byte(value)) {
		return `{"redacted":"` + text + `"}`
	}
	return text
}

// reserve keeps the numbers of the placeholders in text from being given out again.
func (r *redactor) reserve(text string) {
	if r.learned || !strings.Contains(text, "redacted") {
		return
	}
	for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(m[1]) // at most eight digits
		r.taken[n] = true
	}
}

// place is what the keys above a value say about it.
type place struct {
	key     string
	secrecy secrecy
	// section is "data" or "stringData" inside those parts of a Secret.
	section     string
	topOfSecret bool
	inReference bool
}

func (p place) enter(key, siblingName string) place {
	next := place{key: key, section: p.section, inReference: p.inReference || isReference(p.key)}
	if p.topOfSecret && (key == "data" || key == "stringData") {
		next.section = key
	}
	switch {
	case next.inReference:
	case key == "value":
		next.secrecy = max(p.secrecy, secrecyOf(siblingName))
	default:
		next.secrecy = secrecyOf(key)
	}
	return next
}

func (r *redactor) visit(kind string, path fieldpath.Path, value any) any {
	p, name := place{topOfSecret: kind == "Secret"}, ""
	for _, step := range path {
		if step.InList {
			name = step.Key
		} else {
			p, name = p.enter(step.Key, name), ""
		}
	}
	return r.value(value, p)
}

func (r *redactor) value(value any, p place) any {
	switch v := value.(type) {
	case map[string]any:
		p.topOfSecret = p.topOfSecret || v["kind"] == "Secret"
		name, _ := v["name"].(string)
		if name == "" {
			name, _ = v["key"].(string)
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = r.value(v[key], p.enter(key, name))
		}
	case map[string]string:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = r.text(v[key], p.enter(key, ""))
		}
	case []any:
		visitList(r, v, p)
	case []string:
		visitList(r, v, p)
	case []map[string]any:
		visitList(r, v, p)
	case string:
		return r.text(v, p)
	case int64:
		if p.section != "" {
			return r.text(strconv.FormatInt(v, 10), p)
		}
		// A number is a secret only as a password: maxTokens is a count.
		if _, word := lastWords(p.key); p.secrecy == secret && word != "token" && v > 99 {
			if n := v - firstNumeric; 0 < n && n < 1_000_000 {
				r.taken[int(n)] = true
			} else if n := r.number(strconv.FormatInt(v, 10)); r.learned {
				return int64(firstNumeric + n)
			}
		}
	}
	return value
}

func visitList[T any](r *redactor, list []T, p place) {
	at := p
	for i, element := range list {
		replaced := r.value(element, at)
		if replaced != nil {
			list[i] = replaced.(T)
		}
		// In a command line, a flag gives its name to the next argument.
		word, _ := any(element).(string)
		if at = p; strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && i+1 < len(list) {
			if next, _ := any(list[i+1]).(string); !strings.HasPrefix(next, "-") {
				at.secrecy = max(p.secrecy, secrecyOf(word))
			}
		}
	}
}

func (r *redactor) text(text string, p place) string {
	switch {
	case p.section == "data":
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			decoded = []byte(text)
		}
		if replaced := r.replace(string(decoded), p.secrecy != public); r.learned {
			return base64.StdEncoding.EncodeToString([]byte(replaced))
		}
		return text
	case p.section != "":
		return r.replace(text, p.secrecy != public)
	case p.secrecy.hides(text):
		return r.replace(text, true)
	}
	r.reserve(text)
	named := isName(p.key) || p.secrecy == doubtful
	if named && !r.learned {
		r.names[text] = true
	}
	var out strings.Builder
	done := 0
	for _, s := range spans(text) {
		out.WriteString(r.between(text[done:s.start], named))
		out.WriteString(r.replace(text[s.start:s.end], true))
		done = s.end
	}
	return out.String() + r.between(text[done:], named)
}

// between replaces the secrets that are known from elsewhere.
func (r *redactor) between(text string, isName bool) string {
	if !r.learned || isName {
		return text
	}
	return r.elsewhere.Replace(text)
}
