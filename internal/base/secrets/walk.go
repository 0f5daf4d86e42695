package secrets

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
)

// Visit treats the secrets in a JSON value that lies at path in an object of the
// given kind, in place where it can, and returns the result.
type Visit func(kind, path string, value any) any

// walker tells the secrets in an object from its other text. Each function returns what is to stand there.
type walker struct {
	// secret is given a Secret's data decoded. With sure, it is a secret by its key or its form, and not only by lying in a Secret.
	secret func(value string, at place, sure bool) string
	number func(value int64, at place) int64
	other  func(text string, at place) string
	// whole passes each string to other in one piece, without a look inside.
	whole bool
}

// place is what the keys above a value say about it.
type place struct {
	// object is the kind and name at the top, and element the name that goes with a "value".
	object, element string
	key             string
	secrecy         secrecy
	// section is "data" or "stringData" inside those parts of a Secret.
	section     string
	topOfSecret bool
	inReference bool
	// command is the words that lead up to an argument.
	command string
}

// isName reports whether the value names something, and so must stay as it is.
func (p place) isName() bool { return isName(p.key) || p.secrecy == doubtful }

func (p place) enter(key, siblingName string) place {
	next := place{object: p.object, key: key, section: p.section, inReference: p.inReference || isReference(p.key)}
	if p.topOfSecret && (key == "data" || key == "stringData") {
		next.section = key
	}
	switch {
	case next.inReference:
	case key == "value":
		next.secrecy, next.element = max(p.secrecy, secrecyOf(siblingName)), siblingName
	default:
		next.secrecy = secrecyOf(key)
	}
	return next
}

func (w walker) visit(kind, path string, value any) any {
	object, _ := value.(map[string]any)
	metadata, _ := object["metadata"].(map[string]any)
	p, name := place{object: fmt.Sprint(kind, "/", metadata["name"]), topOfSecret: kind == "Secret"}, ""
	steps, err := fieldpath.Parse(path)
	if err != nil && path != "" {
		steps = steps.Key(path)
	}
	for _, step := range steps {
		if step.InList {
			name = step.Key
		} else {
			p, name = p.enter(step.Key, name), ""
		}
	}
	return w.value(value, p)
}

func (w walker) value(value any, p place) any {
	switch v := value.(type) {
	case map[string]any:
		p.topOfSecret = p.topOfSecret || v["kind"] == "Secret"
		name, _ := v["name"].(string)
		if name == "" {
			name, _ = v["key"].(string)
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			next := p.enter(key, name)
			if command, _ := v["command"].([]any); key == "args" && len(command) > 0 {
				next.command = fmt.Sprint(command[0], " ")
			}
			v[key] = w.value(v[key], next)
		}
	case map[string]string:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = w.text(v[key], p.enter(key, ""))
		}
	case []any:
		visitList(w, v, p)
	case []string:
		visitList(w, v, p)
	case []map[string]any:
		visitList(w, v, p)
	case string:
		return w.text(v, p)
	case int64:
		if p.section != "" {
			return w.text(strconv.FormatInt(v, 10), p)
		}
		// A number is a secret only as a password: maxTokens is a count.
		if _, word := lastWords(p.key); p.secrecy == secret && word != "token" && v > 99 {
			return w.number(v, p)
		}
	}
	return value
}

func visitList[T any](w walker, list []T, p place) {
	// A program and its subcommand say what the flags mean.
	const leadingWords, longestWord = 2, 100
	at, program := p, p.command
	for i, element := range list {
		replaced := w.value(element, at)
		if replaced != nil {
			list[i] = replaced.(T)
		}
		word, _ := any(element).(string)
		if at = p; word == "" || len(word) > longestWord {
			continue
		}
		if at.command = program + word + " "; i < leadingWords {
			program = at.command
		}
		// In a command line, a flag gives its name to the next argument.
		if strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && i+1 < len(list) {
			if next, _ := any(list[i+1]).(string); !strings.HasPrefix(next, "-") {
				at.secrecy = max(p.secrecy, secrecyOf(word))
			}
		}
	}
}

func (w walker) text(text string, p place) string {
	switch {
	case p.section == "data":
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			decoded = []byte(text)
		}
		if replaced := w.secret(string(decoded), p, p.secrecy != public); replaced != string(decoded) {
			return base64.StdEncoding.EncodeToString([]byte(replaced))
		}
		return text
	case p.section != "":
		return w.secret(text, p, p.secrecy != public)
	case p.secrecy.hides(text):
		return w.secret(text, p, true)
	case w.whole:
		return w.other(text, p)
	}
	var out strings.Builder
	done := 0
	for _, s := range merge(append(spans(text), argumentSpans(p.command, text)...)) {
		out.WriteString(w.other(text[done:s.start], p))
		out.WriteString(w.secret(text[s.start:s.end], p, true))
		done = s.end
	}
	return out.String() + w.other(text[done:], p)
}

// longestFirst replaces each key by its value. One secret may be the start of another.
func longestFirst(replacements map[string]string) *strings.Replacer {
	var pairs []string
	for _, old := range slices.SortedFunc(maps.Keys(replacements), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, old, replacements[old])
	}
	return strings.NewReplacer(pairs...)
}
