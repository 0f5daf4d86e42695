package secrets

import (
	"cmp"
	"strings"
)

const (
	// shortest is the least that is looked for in text. A shorter value is still hidden in base64, and after its key.
	shortest = 4
	// A piece from the middle of a secret is found if it spans one whole block, as any piece of 16 bytes does.
	block, shortestPiece = 8, 16
	// overhead is roughly the bytes that a map takes for an entry.
	overhead = 100
)

// set is some secrets, with an index that is filled only when text is searched.
type set struct {
	placeholders map[string]string
	names        map[string]bool
	places       places
	size         int

	unindexed []string
	// starts holds the forms by their first bytes, and blocks the middles of the long ones.
	starts map[string][]*form
	blocks map[string]position
}

// form is one way in which a secret is written.
type form struct {
	text, placeholder string
	// word is true if it counts only as a whole word.
	word bool
}

type position struct {
	*form
	offset int
}

type match struct {
	span
	placeholder string
	whole       bool
}

func compareMatches(a, b match) int {
	if order := cmp.Or(a.start-b.start, b.end-a.end); order != 0 || a.whole == b.whole {
		return cmp.Or(order, strings.Compare(a.placeholder, b.placeholder))
	} else if a.whole {
		return -1
	}
	return 1
}

func (s *set) has(value string) bool { return s.placeholders[value] != "" }

func (s *set) add(value, placeholder string) {
	if s.placeholders == nil {
		s.placeholders, s.starts, s.blocks = map[string]string{}, map[string][]*form{}, map[string]position{}
	}
	if !s.has(value) {
		s.placeholders[value], s.unindexed, s.size = placeholder, append(s.unindexed, value), s.size+len(value)+overhead
	}
}

func (s *set) addNames(names ...string) {
	if s.names == nil {
		s.names = map[string]bool{}
	}
	for _, name := range names {
		if !s.names[name] {
			s.names[name], s.size = true, s.size+len(name)+overhead
		}
	}
}

func (s *set) newPlaceholder(where string) string {
	if s.places == nil {
		s.places = places{}
	}
	return s.places.placeholder(where)
}

func (s *set) index() {
	for _, value := range s.unindexed {
		stand := s.placeholders[value]
		for _, f := range formsOf(value) {
			s.indexForm(f, stand)
		}
		for _, part := range partsOf(value) {
			if !s.has(part) {
				s.placeholders[part] = s.newPlaceholder("part of " + stand)
				for _, f := range formsOf(part) {
					s.indexForm(f, s.placeholders[part])
				}
			}
		}
	}
	s.unindexed = nil
}

func (s *set) indexForm(f form, placeholder string) {
	if f.placeholder = placeholder; len(f.text) < shortest {
		return
	}
	s.starts[f.text[:shortest]] = append(s.starts[f.text[:shortest]], &f)
	for offset := 0; len(f.text) > shortestPiece && offset+block <= len(f.text); offset += block {
		s.blocks[f.text[offset:offset+block]] = position{&f, offset}
	}
}

func (s *set) appendMatches(found []match, text string) []match {
	s.index()
	for i, pieceEnd := 0, 0; i+shortest <= len(text); i++ {
		for _, f := range s.starts[text[i:i+shortest]] {
			if m, is := f.matchAt(text, i); is {
				if found = append(found, m); m.end-i > shortestPiece {
					pieceEnd = max(pieceEnd, m.end)
				}
			}
		}
		if i < pieceEnd || i+block > len(text) {
			continue
		}
		if at, is := s.blocks[text[i:i+block]]; is {
			piece := span{i - commonSuffix(text[:i], at.text[:at.offset]), i + commonPrefix(text[i:], at.text[at.offset:])}
			// Ordinary text in a Secret, such as a configuration file, has pieces in common with any report.
			if pieceEnd = piece.end; piece.end-piece.start >= shortestPiece && looksRandom(text[piece.start:piece.end]) {
				found = append(found, match{piece, at.placeholder, false})
			}
		}
	}
	return found
}

// matchAt finds f at offset i, whole or cut short.
func (f *form) matchAt(text string, i int) (match, bool) {
	n := commonPrefix(text[i:], f.text)
	m, rest := match{span{i, i + n}, f.placeholder, n == len(f.text)}, text[i+n:]
	switch {
	case f.word && (!startsWord(text, i) || rest != "" && isAlphanumeric(rest[0])):
		return m, false
	case m.whole, strings.HasPrefix(rest, "…"):
		return m, true
	}
	// Much text starts as some secret does, but little of it at the end of a line that is long enough to have been cut.
	const longLine = 100
	return m, n >= block && (strings.HasPrefix(rest, "...") || (rest == "" || rest[0] == '\n') && i+n >= longLine && looksRandom(text[i:i+n]))
}

// startsWord allows for an escape, such as \n or %3A, before offset i.
func startsWord(text string, i int) bool {
	return i == 0 || !isAlphanumeric(text[i-1]) || i >= 2 && text[i-2] == '\\' || i >= 3 && text[i-3] == '%'
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
