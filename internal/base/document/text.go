// Package document is the one reader of the files that users hand in. It reads
// and writes YAML and JSON with the meaning that kubectl gives them, keeps the
// line of every value, and enforces the limits on input.
package document

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/settle/settle/internal/base/bounded"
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

// LineFeeds turns the line ends of any system into line feeds.
var LineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// Text decodes a file as kubectl does: UTF-8, or UTF-16 with a byte order mark.
func Text(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", Errorf(0, "the size is %w of %d MiB", ErrLimit, MaxBytes>>20)
	}
	decoded, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if decoded = LineFeeds(decoded); strings.Count(decoded, "\n") > MaxLines {
		return "", Errorf(MaxLines+1, "the number of lines is %w of %d", ErrLimit, MaxLines)
	}
	return decoded, err
}

// ReadText returns the text of a file.
func ReadText(file string) (string, error) {
	data, err := bounded.ReadFile(file)
	if err != nil {
		return "", err
	}
	text, err := Text(data)
	return text, In(file, err)
}
