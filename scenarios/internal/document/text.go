// Package document reads and writes YAML and JSON with the meaning that kubectl
// gives them, keeps the line of every value, and enforces the limits on input.
package document

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/settle/settle/internal/bounded"
)

// The limits on one input.
const (
	MaxBytes     = bounded.MaxBytes
	MaxLines     = 2_000_000
	MaxDepth     = 200
	MaxDocuments = 2000
	// MaxAliased bounds the values, and MaxBytes the text, that aliases stand for.
	MaxAliased = 100_000
)

// Error is a fault at a line, or in the whole input if Line is 0. It never
// quotes a value, which might be a secret.
type Error struct {
	Line  int
	Cause error
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an Error.
func Errorf(line int, format string, args ...any) error {
	return &Error{Line: line, Cause: fmt.Errorf(format, args...)}
}

// LineOf returns the line that err names, or 0.
func LineOf(err error) int {
	if located, ok := errors.AsType[*Error](err); ok {
		return located.Line
	}
	return 0
}

// Place writes name:line, or the name alone for line 0.
func Place(name string, line int) string {
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// In puts the file's name and the line before err, unless that is nil.
func In(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", Place(name, LineOf(err)), err)
}

// ErrLimit marks input past a limit, which no repair can help.
var ErrLimit = errors.New("over the limit")

// TooDeep is the error for nesting past MaxDepth.
func TooDeep(line int) error {
	return Errorf(line, "nesting is %w of %d levels", ErrLimit, MaxDepth)
}

// TooMany is the error for more than MaxDocuments documents.
func TooMany(line int) error {
	return Errorf(line, "the number of documents is %w of %d", ErrLimit, MaxDocuments)
}

// notUTF8 stands for bytes that are not UTF-8. YAML forbids it, so such bytes
// pass in prose and are refused in a document.
const notUTF8 = '\uFFFF'

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\n\uFEFF", "\n")

// Text decodes a file: UTF-8, or UTF-16 with a byte order mark, with any line ends.
func Text(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", Errorf(0, "the size is %w of %d MiB", ErrLimit, MaxBytes>>20)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return "", Errorf(0, "cannot decode the text: %w", err)
	}
	return lineEnds.Replace(strings.ToValidUTF8(string(decoded), string(notUTF8))), nil
}

// checkCharacters gives a line to the faults for which the YAML parser has none.
func checkCharacters(text string, line int) error {
	for _, r := range text {
		switch {
		case r == '\n':
			line++
		case r == notUTF8:
			return Errorf(line, "this line is not UTF-8: save the file as UTF-8")
		case r < ' ' && r != '\t':
			return Errorf(line, "control character %U: this is not plain UTF-8 text", r)
		}
	}
	return nil
}

// Screen refuses, in one quick pass, text that is plainly past the limit on
// lines, documents or nesting. Read finds the rest, at the speed of parsing.
func Screen(text string) error {
	var indents []int
	line, documents, brackets := 0, 0, 0
	for row := range strings.Lines(text) {
		if line++; line > MaxLines {
			return Errorf(line, "the number of lines is %w of %d", ErrLimit, MaxLines)
		}
		if isSeparator(row) {
			if documents++; documents > MaxDocuments {
				return TooMany(line)
			}
		}
		rest := strings.TrimLeft(row, " ")
		indent := len(row) - len(rest)
		for len(indents) > 0 && indents[len(indents)-1] >= indent {
			indents = indents[:len(indents)-1]
		}
		indents = append(indents, indent)
		depth := len(indents)
		for ; strings.HasPrefix(rest, "- "); rest = rest[2:] {
			depth++
		}
		var deepest int
		brackets, deepest = countBrackets(rest, brackets)
		// This pass cannot tell structure from text in a string, hence the margin.
		if max(depth, deepest) > 5*MaxDepth {
			return TooDeep(line)
		}
	}
	return nil
}

// countBrackets returns how many brackets are open after row, and the most that were.
func countBrackets(row string, open int) (left, deepest int) {
	quoted, last := false, byte(0)
	for i := 0; i < len(row); i++ {
		switch c := row[i]; {
		case c == '\\' || c == '\x1b':
			i++
		case c == '"':
			quoted = !quoted
		case quoted || c == ' ' || c == '\n':
			continue
		case c == '[' || c == '{':
			open++
			deepest = max(deepest, open)
		case c == ']' || c == '}':
			open = max(open-1, 0)
		}
		last = row[min(i, len(row)-1)]
	}
	if last != '[' && last != '{' {
		open = 0
	}
	return open, deepest
}
