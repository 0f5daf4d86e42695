package judge

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/view"
	"github.com/settle/settle/sim/trace"
)

func TestAMovedSelectorInAnOlderReleasesWords(t *testing.T) {
	selecting := func(team string) map[string]any {
		return map[string]any{"spec": map[string]any{"selector": map[string]any{"matchLabels": map[string]any{"team": team}}}}
	}
	s := &state{View: &view.View{Others: []*view.Child{{Slot: "StatefulSet default/db", Content: selecting("a")}}}}
	rejection := &trace.Entry{Namespace: "default", Name: "db", Message: "spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden"}
	for team, want := range map[string]bool{"a": false, "b": true} {
		if got := movesSelector(s, rejection, &unstructured.Unstructured{Object: selecting(team)}); got != want {
			t.Errorf("sending the selector team=%s: got %v, want %v", team, got, want)
		}
	}
}
