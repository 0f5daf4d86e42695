package embedded_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/settle/settle/sim/server"
)

// A header that is never the same turns off the memory of repeated updates.
func TestRepeatsChangeNoAnswer(t *testing.T) {
	for seed := range 10 {
		sequence := append(firstObjects(), rapid.SliceOfN(steps, 25, 25).Example(seed)...)
		transcript := func(remembering bool) (lines []string) {
			s := begin(t, embeddedServer, server.Setup{})
			for i, step := range sequence {
				// Each step comes again at once, later, and after the next one.
				for _, again := range []struct {
					step  int
					after time.Duration
				}{{i, 0}, {i, 0}, {i, time.Second}, {i, time.Second}, {max(i-1, 0), 0}} {
					step, s.now = sequence[again.step], s.now.Add(again.after)
					request := s.request(step.method, step.uri, toJSON(step.body))
					if !remembering {
						request.Header.Set("Count", fmt.Sprint(len(lines)))
					}
					response, err := s.server.Serve(t.Context(), request)
					if err != nil {
						t.Fatal(err)
					}
					lines = append(lines, fmt.Sprint(step, response.Code, response.Header["Warning"], len(s.changes()), versions.ReplaceAllString(string(response.Body), "")))
				}
			}
			return lines
		}
		if diff := cmp.Diff(transcript(false), transcript(true)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestRepeatsNoticeNewRules(t *testing.T) {
	const uri = core + "configmaps/c"
	refuse := strings.NewReplacer("CREATE", "UPDATE", "pods", "configmaps", "'bad'", "'c'")
	for name, test := range map[string]struct {
		change func(*session)
		want   int
	}{
		"role":    {func(s *session) { s.ok("DELETE", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/b", "") }, http.StatusForbidden},
		"webhook": {func(s *session) { s.create(registration+"mutatingwebhookconfigurations", refuse.Replace(injector)) }, http.StatusInternalServerError},
		"policy": {func(s *session) {
			s.create(registration+"validatingadmissionpolicies", refuse.Replace(policy))
			s.create(registration+"validatingadmissionpolicybindings", policyBinding)
		}, http.StatusUnprocessableEntity},
		"deletion": {func(s *session) { s.ok("DELETE", uri, "") }, http.StatusNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			admin := begin(t, embeddedServer, server.Setup{Objects: objects(labelSource, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
				metadata: {name: b}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: operator}]}`)})
			admin.now = start.Add(time.Minute)
			operator := *admin
			operator.user = "operator"
			operator.ok(mergePatch, uri, "{}")
			operator.ok(mergePatch, uri, "{}")
			test.change(admin)
			operator.expect(test.want, mergePatch, uri, "{}")
		})
	}
}
