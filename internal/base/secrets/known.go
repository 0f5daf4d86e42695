package secrets

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// maxRecent bounds the bytes of one generation of the secrets that runs make. A long search makes them without end.
const maxRecent = 16 << 20

// known is all that this process has learned. It is one for the process, as its output is.
var known struct {
	sync.Mutex
	// lasting comes from inputs, and the others from runs.
	lasting, recent, older set
}

// vocabulary are words of settle's own reports. To hide them there would tell the secret, and spoil the report.
var vocabulary = strings.Fields(`true false null none unset default settle operator user server cluster spec data status name image pass fail
	case step create update patch delete list watch secret secrets password token value field ready error event replay`)

// LearnValue notes a value that a Secret has had in a run. where names the Secret and the key.
func LearnValue(where, value string) {
	known.Lock()
	defer known.Unlock()
	learnRecent(where, value)
}

func learnRecent(where, value string) {
	if !isWorthHiding(value) || known.lasting.has(value) || known.recent.has(value) {
		return
	}
	if age(); known.older.has(value) {
		known.recent.add(value, known.older.placeholders[value])
	} else {
		known.recent.add(value, known.recent.newPlaceholder("in a run: "+where))
	}
}

func age() {
	if known.recent.size > maxRecent {
		known.older, known.recent = known.recent, set{places: known.recent.places}
	}
}

// LearnNames notes the names of objects in a run. A report cannot do without them, even if a Secret holds one.
func LearnNames(names ...string) {
	known.Lock()
	defer known.Unlock()
	age()
	known.recent.addNames(names...)
}

// ForgetRuns drops what was learned from runs, once nothing more will be said of them.
func ForgetRuns() {
	known.Lock()
	defer known.Unlock()
	known.recent, known.older = set{}, set{}
}

// LearnEnvironment notes the secret-like variables among env, and the secrets inside the others.
func LearnEnvironment(env []string) {
	known.Lock()
	defer known.Unlock()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		// A variable such as MY_SECRET seldom holds a name, and a name that is in use is not hidden anyway.
		level := secrecyOf(name)
		if level == doubtful && name != "PWD" {
			level = secret
		}
		if level.hides(value) && name != "PWD" {
			learnLasting("variable "+name, value)
		}
		for _, s := range merge(spans(value)) {
			learnLasting("in variable "+name, value[s.start:s.end])
		}
	}
}

// LearnCommand notes the secrets in a command's words.
func LearnCommand(words []string) {
	known.Lock()
	defer known.Unlock()
	walker{
		secret: func(value string, _ place, _ bool) string { learnLasting("command", value); return value },
		other:  func(text string, _ place) string { return text },
	}.value(slices.Clone(words), place{})
}

func learnLasting(where, value string) {
	if isWorthHiding(value) && !known.lasting.has(value) {
		known.lasting.add(value, known.lasting.newPlaceholder(where))
	}
}

// An operator that runs in this process can read all of its variables.
var learnOwnEnvironment = sync.OnceFunc(func() { LearnEnvironment(os.Environ()) })

// Hide replaces the secrets in text: those that are known, in any common encoding and even if they are cut
// short, and those that their form or their key gives away. Equal values get equal placeholders.
func Hide(text string) string {
	if len(text) < shortest {
		return text
	}
	learnOwnEnvironment()
	known.Lock()
	defer known.Unlock()
	text = replaceKnown(text)
	var out strings.Builder
	done := 0
	for _, s := range merge(spans(text)) {
		if value := text[s.start:s.end]; isWorthHiding(value) && (isKnown(value) || !isProse(text, s)) && !startsWithPlaceholder(value) {
			out.WriteString(text[done:s.start] + placeholderOf(value))
			done = s.end
		}
	}
	if done == 0 {
		return text
	}
	// What has just been learned may stand elsewhere in the text too.
	return replaceKnown(out.String() + text[done:])
}

func isKnown(value string) bool { return known.lasting.has(value) || known.recent.has(value) }

func startsWithPlaceholder(value string) bool {
	word, _, _ := strings.Cut(value, " ")
	return wholePlaceholder.MatchString(strings.TrimRight(word, "….,;:)]"))
}

func placeholderOf(value string) string {
	if stand := known.lasting.placeholders[value]; stand != "" {
		return stand
	}
	learnRecent("text", value)
	return known.recent.placeholders[value]
}

// isProse recognises the likes of "cannot read the token: permission denied", and of `spec.token: 1 → 2`.
func isProse(text string, s span) bool {
	word, _, _ := strings.Cut(text[s.start:s.end], " ")
	return strings.HasSuffix(text[:s.start], ": ") && isWord(strings.TrimRight(word, ".,:)"))
}

// Erase is Hide for text that is compared between runs: all placeholders are alike.
func Erase(text string) string { return placeholder.ReplaceAllString(Hide(text), placeholderWord) }

func replaceKnown(text string) string {
	sets := slices.DeleteFunc([]*set{&known.lasting, &known.recent, &known.older}, func(s *set) bool { return len(s.placeholders) == 0 })
	var found []match
	for _, s := range sets {
		found = s.appendMatches(found, text)
	}
	if len(found) == 0 {
		return text
	}
	// A secret such as "2024" may also be part of a placeholder.
	for _, m := range placeholder.FindAllStringIndex(text, -1) {
		found = append(found, match{span{m[0], m[1]}, text[m[0]:m[1]], true})
	}
	slices.SortStableFunc(found, compareMatches)
	var out strings.Builder
	done := 0
	for _, m := range found {
		if m.end > done && !isInName(text, m.span) {
			out.WriteString(text[done:max(done, m.start)] + m.placeholder)
			done = m.end
		}
	}
	return out.String() + text[done:]
}

// isInName reports whether s is a name, or part of one.
func isInName(text string, s span) bool {
	const longestName = 253
	isName := func(name string) bool {
		return known.lasting.names[name] || known.recent.names[name] || known.older.names[name] || slices.Contains(vocabulary, name)
	}
	inName := func(c byte) bool { return isAlphanumeric(c) || c == '-' }
	start, end := s.start, s.end
	for start > 0 && inName(text[start-1]) && end-start <= longestName {
		start--
	}
	for end < len(text) && inName(text[end]) && end-start <= longestName {
		end++
	}
	return isName(text[s.start:s.end]) || isName(text[start:end])
}
