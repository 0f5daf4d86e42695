package document

import (
	"encoding/json"
	"errors"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// check refuses, with its line, what is past a limit or would lose a value.
func (r *Reader) check(node *yaml.Node, depth int, aliased bool) error {
	if depth > MaxDepth {
		return TooDeep(node.Line)
	}
	if aliased {
		if r.aliased, r.aliasedBytes = r.aliased+1, r.aliasedBytes+len(node.Value); r.aliased > MaxAliased || r.aliasedBytes > MaxBytes {
			return Errorf(node.Line, "alias expansion is %w of %d values or %d MiB", ErrLimit, MaxAliased, MaxBytes>>20)
		}
	}
	if node.Kind == yaml.AliasNode {
		return r.check(node.Alias, depth, true)
	}
	seen := map[string]bool{}
	for i, child := range node.Content {
		if key := Resolve(child); node.Kind == yaml.MappingNode && i%2 == 0 && key.Tag != "!!merge" {
			switch {
			case key.Kind != yaml.ScalarNode:
				return Errorf(child.Line, "a key is a map or a list: is this a template with {{ }} left in it?")
			case key.Tag == "!!null":
				return Errorf(child.Line, "a key is null")
			case seen[key.Value]:
				return Errorf(child.Line, "the key %.60q appears twice", key.Value)
			}
			seen[key.Value] = true
		}
		if err := r.check(child, depth+1, aliased); err != nil {
			return err
		}
	}
	return nil
}

var parserPrefix = regexp.MustCompile(`^yaml: (?:line \d+: )?`)

// syntaxError words the parser's error for text, which starts at the line first.
func syntaxError(err error, text string, first int) error {
	cause := parserPrefix.ReplaceAllString(err.Error(), "")
	if strings.HasPrefix(cause, "exceeded max depth") {
		return TooDeep(first)
	}
	if syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &struct{}{})); syntax != nil && strings.Contains(text[:syntax.Offset], `":`) {
		return Errorf(first+strings.Count(text[:syntax.Offset-1], "\n"), "not valid JSON: check the commas, quotes and brackets")
	}
	// The parser names the start of the block, or no line. The fault is on the first line by which it fails in this way.
	lines := strings.SplitAfter(text, "\n")
	line := first + sort.Search(len(lines)-1, func(n int) bool {
		_, early := parse(strings.Join(lines[:n+1], ""))
		return early != nil && early.Error() == err.Error()
	})
	// The parser may notice a wrong space only on the next line.
	near := strings.Join(lines[max(line-first-1, 0):line-first+1], "")
	switch {
	case strings.Contains(near, "\u00a0"):
		cause = "this line or the one before has a no-break space, as text from a web page does: replace it with a plain one"
	case strings.HasPrefix(lines[line-first], "```"):
		cause = "this line is a Markdown fence: remove it"
	case strings.HasPrefix(cause, "unknown anchor"):
		cause = "a value that starts with * needs quotes, or an anchor before it"
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab character"):
		cause = "a line is indented with a tab, or a value that starts with @, % or ` needs quotes"
	case strings.Contains(cause, "<document start>"):
		cause = "text follows the end of the document: check the indentation"
	case strings.HasPrefix(cause, "did not find expected"):
		cause += ": check the indentation, the quotes and the brackets"
	case strings.HasPrefix(cause, "control characters"):
		cause += ": save the file as UTF-8"
	}
	return Errorf(line, "not valid YAML: %s", cause)
}
