package explain

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

func TestAStoryShowsTheFieldThatMatters(t *testing.T) {
	model := func(filler, class string) *unstructured.Unstructured {
		spec := map[string]any{"volume": map[string]any{"storageClassName": class}}
		for _, key := range strings.Fields("a b c d e f") {
			spec[key] = filler
		}
		return &unstructured.Unstructured{Object: map[string]any{"kind": "Model", "metadata": map[string]any{"name": "m"}, "spec": spec}}
	}
	for how, f := range map[string]*result.Finding{
		"by its value": {Summary: `Invalid value: "Fast_1"`},
		"by its name":  {Fields: []string{"spec.storageClassName"}},
	} {
		step := scenarios.Step{Apply: model("x", "Fast_1")}
		if _, values := describeStep(step, nil, f); len(values) != 1 || strings.TrimSpace(values[0]) != `spec.volume.storageClassName = "Fast_1"` {
			t.Errorf("%s: the creation shows %q", how, values)
		}
		if line, _ := describeStep(step, []*unstructured.Unstructured{model("y", "slow")}, f); !strings.Contains(line, `storageClassName: "slow" → "Fast_1"`) {
			t.Errorf("%s: the edit reads %q", how, line)
		}
	}
}

func TestAStoryShowsAnEmptyValueThatCameOrWent(t *testing.T) {
	model := func(spec map[string]any) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"kind": "Model", "metadata": map[string]any{"name": "m"}, "spec": spec}}
	}
	was, now := model(map[string]any{"args": []any{}}), model(map[string]any{"backup": map[string]any{"claim": map[string]any{}}})
	const want = "edit Model m: spec.backup.claim: unset → {}; spec.args: [] → unset"
	if line, _ := describeStep(scenarios.Step{Apply: now}, []*unstructured.Unstructured{was}, &result.Finding{}); line != want {
		t.Errorf("the edit reads %q, want %q", line, want)
	}
	if _, values := describeStep(scenarios.Step{Apply: now}, nil, &result.Finding{}); len(values) != 1 || !strings.HasSuffix(values[0], "spec.backup.claim = {}") {
		t.Errorf("the creation shows %q", values)
	}
}

func TestAStoryWithNothingToBlameShowsWhatIsNotBlank(t *testing.T) {
	spec := map[string]any{"a": "", "b": "", "c": false, "d": []any{}, "e": map[string]any{}, "labels": map[string]any{"app": "mine"}}
	step := scenarios.Step{Apply: &unstructured.Unstructured{Object: map[string]any{"kind": "Model", "spec": spec}}}
	if _, values := describeStep(step, nil, &result.Finding{}); len(values) != 1 || !strings.HasSuffix(values[0], `spec.labels.app = "mine"`) {
		t.Errorf("the creation shows %q", values)
	}
}
