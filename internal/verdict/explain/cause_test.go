package explain

import (
	"testing"

	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/properties/suite"
)

func TestOneBugHasOneCause(t *testing.T) {
	inChild := func(path string) string {
		return cause(&result.Finding{Property: suite.Rollout, Fields: []string{path}, Blame: []result.Blame{{Path: path}}})
	}
	inResource := func(path string) string {
		return cause(&result.Finding{Property: suite.Rollout, Fields: []string{path}})
	}
	for _, test := range []struct {
		cause func(string) string
		a, b  string
		same  bool
	}{
		{inChild, "metadata.labels.team", `metadata.labels["example.com/tier"]`, true},
		{inChild, "spec.tolerations[0]", "spec.tolerations[1].value", true},
		{inChild, "spec.containers[name=a].env[name=X].value", "spec.containers[name=b].env[name=Y]", true},
		{inChild, "metadata.labels.team", "metadata.annotations.team", false},
		{inChild, "spec.containers[name=a].env", "spec.containers[name=a].image", false},
		{inChild, "spec.template.spec.affinity", "spec.template.spec.tolerations", false},
		{inResource, "spec.server.labels.team", "spec.server.labels.tier", true},
		{inResource, "spec.server.image", "spec.server.port", false},
	} {
		if a, b := test.cause(test.a), test.cause(test.b); (a == b) != test.same {
			t.Errorf("%s has the cause %q, and %s has %q", test.a, a, test.b, b)
		}
	}
}
