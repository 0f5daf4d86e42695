package secrets

import (
	"encoding/base64"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
)

// Inputs are the secrets in a user's own files. Each one's placeholder is made from the place where it
// first occurs, so any process that reads the same files can put it back, and the files may change around it.
type Inputs struct {
	placeholders map[string]string
	numbers      map[int64]int64
	// conceal replaces the copies that lie under innocent keys.
	conceal, reveal *strings.Replacer
	realNumbers     map[int64]int64
}

// places makes placeholders. It counts the values that each place has had.
type places map[string]int

func (p places) next(name string) uint64 {
	p[name]++
	sum := fnv.New64a()
	_, _ = fmt.Fprint(sum, p[name], " ", name)
	return sum.Sum64()
}

func (p places) placeholder(name string) string {
	return fmt.Sprintf("redacted%08d", p.next(name)%100_000_000)
}

func (p place) String() string { return p.object + "/" + p.element + "/" + p.key }

// LearnInputs finds the secrets in the values that walk passes to visit, which it does not change. Hide knows them from then on.
func LearnInputs(walk func(visit Visit)) *Inputs {
	in := &Inputs{placeholders: map[string]string{}, numbers: map[int64]int64{}, realNumbers: map[int64]int64{}}
	used, copies, originals := places{}, map[string]string{}, map[string]string{}
	var names []string
	learn := walker{
		secret: func(value string, at place, _ bool) string {
			if isWorthHiding(value) && in.placeholders[value] == "" {
				stand := used.placeholder(at.String())
				in.placeholders[value], originals[shapedLike(value, stand)], originals[stand] = stand, value, value
				if !isWord(value) {
					encoded, other := base64.StdEncoding.EncodeToString([]byte(value)), used.placeholder("base64 of "+at.String())
					copies[value], copies[encoded], originals[other] = stand, other, encoded
				}
			}
			return value
		},
		number: func(value int64, at place) int64 {
			if !isNumericPlaceholder(value) && in.numbers[value] == 0 {
				stand := firstNumeric + 1 + int64(used.next(at.String())%(numericPlaceholders-1))
				in.numbers[value], in.realNumbers[stand] = stand, value
			}
			return value
		},
		other: func(text string, at place) string {
			if at.key == "name" || at.key == "namespace" || at.key == "kind" {
				names = append(names, text)
			}
			return text
		},
	}
	walk(func(kind, path string, value any) any {
		names = appendKeys(names, value)
		return learn.visit(kind, path, value)
	})
	for _, name := range names {
		delete(copies, name)
	}
	in.conceal, in.reveal = longestFirst(copies), longestFirst(originals)

	known.Lock()
	defer known.Unlock()
	for value, stand := range in.placeholders {
		known.lasting.add(value, stand)
	}
	for value, stand := range in.numbers {
		known.lasting.add(strconv.FormatInt(value, 10), strconv.FormatInt(stand, 10))
	}
	known.lasting.addNames(names...)
	return in
}

func appendKeys(keys []string, value any) []string {
	switch v := value.(type) {
	case map[string]any:
		for key, below := range v {
			keys = appendKeys(append(keys, key), below)
		}
	case []any:
		for _, below := range v {
			keys = appendKeys(keys, below)
		}
	}
	return keys
}

// Any reports whether there is a secret among the inputs.
func (in *Inputs) Any() bool { return in != nil && len(in.placeholders)+len(in.numbers) > 0 }

// Conceal is a Visit that replaces the inputs' secrets, and no others.
func (in *Inputs) Conceal(kind, path string, value any) any {
	return walker{
		secret: func(value string, _ place, _ bool) string {
			if stand := in.placeholders[value]; stand != "" {
				return shapedLike(value, stand)
			}
			return in.conceal.Replace(value)
		},
		number: lookUp(in.numbers),
		other:  func(text string, _ place) string { return in.conceal.Replace(text) },
	}.visit(kind, path, value)
}

// Reveal is a Visit that undoes Conceal. It leaves other placeholders as they are.
func (in *Inputs) Reveal(kind, path string, value any) any {
	return walker{
		secret: func(value string, _ place, _ bool) string { return in.reveal.Replace(value) },
		number: lookUp(in.realNumbers),
		other:  func(text string, _ place) string { return in.reveal.Replace(text) },
		whole:  true,
	}.visit(kind, path, value)
}

func lookUp(numbers map[int64]int64) func(int64, place) int64 {
	return func(value int64, _ place) int64 {
		if other, found := numbers[value]; found {
			return other
		}
		return value
	}
}
