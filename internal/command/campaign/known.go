package campaign

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/settle/settle/internal/base/document"
)

// known holds the IDs of the findings that do not fail a campaign.
type known map[string]bool

var findingID = regexp.MustCompile(`^[\w-]+-[0-9a-f]{8}$`)

// readKnown reads one ID a line. Whatever follows it, or a #, is a comment.
func readKnown(file string) (known, error) {
	if file == "" {
		return nil, nil
	}
	text, err := document.ReadText(file)
	if err != nil {
		return nil, err
	}
	ids := known{}
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			if !findingID.MatchString(words[0]) {
				return nil, fmt.Errorf("%s:%d: %.60q is not a finding's ID, such as rollout-1a2b3c4d", file, i+1, words[0])
			}
			ids[words[0]] = true
		}
	}
	return ids, nil
}

// KnownIDs returns the IDs that a file of known findings lists. With no file there are none.
func KnownIDs(file string) (map[string]bool, error) { return readKnown(file) }

func (k known) has(name string, f *finding) bool { return f.Old || k[f.id(name)] }
