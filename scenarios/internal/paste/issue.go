package paste

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/settle/settle/internal/base/document"
)

type issue struct {
	Kind     string          `json:"kind"`
	Body     *string         `json:"body"`
	Comments json.RawMessage `json:"comments"`
}

// Issue returns the body and the comments of an issue in the JSON of gh issue
// view --json or of GitHub's API, and whether text is that.
func Issue(text string) (string, bool) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") {
		text = "[" + text + "]"
	}
	if !strings.HasPrefix(text, "[") {
		return "", false
	}
	bodies := bodiesOf([]byte(text), true)
	return document.LineFeeds(strings.Join(bodies, "\n\n")), len(bodies) > 0
}

var lineComment = regexp.MustCompile(`(?m)^\s*//.*$`)

// IssueInside is Issue for JSON that has text around it, comments or trailing commas.
func IssueInside(text string) (string, bool) {
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')
	if start < 0 || end < start || !strings.Contains(text, `"body"`) {
		return "", false
	}
	value, err := document.Value(lineComment.ReplaceAllString(text[start:end+1], ""))
	if err != nil {
		return "", false
	}
	strict, err := json.Marshal(value)
	if err != nil {
		return "", false
	}
	return Issue(string(strict))
}

func bodiesOf(list []byte, withComments bool) []string {
	var issues []issue
	if json.Unmarshal(list, &issues) != nil {
		return nil
	}
	var bodies []string
	for _, i := range issues {
		if i.Body != nil && i.Kind == "" {
			bodies = append(bodies, *i.Body)
		}
		if withComments && i.Kind == "" {
			bodies = append(bodies, bodiesOf(i.Comments, false)...)
		}
	}
	return bodies
}
