package catalogue

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/operator/gitops"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
)

// describeGitOps states what an Application can turn off.
func describeGitOps(s *suite.Suite) {
	not := func(p suite.Predicate) suite.Predicate {
		return func(app *unstructured.Unstructured) bool { return app.GetKind() == "Application" && !p(app) }
	}
	s.Ready = gitops.Ready
	s.Held = func(app *unstructured.Unstructured) bool { return gitops.Held(app) || !gitops.Prunes(app) }
	s.Exempt = map[suite.Property]suite.Predicate{suite.Heals: not(gitops.SelfHeals), suite.CleansUp: not(gitops.Cascades)}
	// To the schema these are any text, nearly all of which the operator would refuse or ignore.
	oneOf := func(values ...string) *rapid.Generator[any] { return rapid.SampledFrom(values).AsAny() }
	s.Values = map[string]*rapid.Generator[any]{
		"spec.syncPolicy.syncOptions":  rapid.SliceOfDistinct(rapid.SampledFrom([]string{"CreateNamespace=true", "Validate=false", "Replace=true", "RespectIgnoreDifferences=true"}), rapid.ID).AsAny(),
		"spec.destination.namespace":   oneOf("default", "staging"),
		"spec.source.path":             oneOf("deploy", "elsewhere"),
		"spec.source.helm.releaseName": oneOf("notes", "Team_Notes", "wiki"),
		"spec.source.helm.values":      oneOf("title: Notes", "title:   'Notes'", "title: Plans\nsearch: {enabled: false}"),
	}
}

func standIns(state sim.State) (remarks []string) {
	for _, app := range sim.All[*unstructured.Unstructured](state) {
		if app.GetKind() == "Application" && gitops.StandIn(app) {
			remarks = append(remarks, fmt.Sprintf("the scenario does not provide the source of Application %s, so a stand-in workload carries its inline Helm values", app.GetName()))
		}
	}
	return remarks
}
