package paste

import (
	"encoding/json"
	"strings"

	"github.com/settle/settle/scenarios/internal/document"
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
	joined, err := document.Text([]byte(strings.Join(bodies, "\n\n")))
	return joined, err == nil && len(bodies) > 0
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
