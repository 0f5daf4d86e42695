package judge

import (
	"net/http"
	"regexp"

	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/sim/trace"
)

// notAuthorized tells RBAC's refusals from admission's, which have the same status.
var notAuthorized = regexp.MustCompile(`User "[^"]+" cannot \w+ resource|attempting to grant RBAC permissions|you can't set finalizers on`)

func (t *trial) checkPermitted(s *state) {
	for _, e := range s.Span {
		if e.Actor == trace.Operator && e.Code == http.StatusForbidden && notAuthorized.MatchString(e.Message) {
			t.fail(s, explain.NotPermitted(s.Snapshot, e))
			return
		}
	}
}
