package replay

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/internal/base/suggest"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
)

// checkFaults refuses a fault whose resource the server does not have, since it could never take effect.
func checkFaults(s *subject.Subject, scenario scenarios.Scenario) error {
	for i, step := range scenario.Steps {
		if step.Fault == nil || step.Fault.Resource == "" {
			continue
		}
		known := resources(s)
		pattern, _, _ := strings.Cut(step.Fault.Resource, "/")
		if !slices.ContainsFunc(known, func(name string) bool { matched, _ := path.Match(pattern, name); return matched }) {
			hint := "write a plural in lower case, such as \"statefulsets\""
			if nearest := suggest.Nearest(pattern, known); nearest != "" {
				hint = fmt.Sprintf("did you mean %q?", nearest)
			}
			return &play.StepError{Step: i, Err: fmt.Errorf("the fault's resource %q is unknown: %s", step.Fault.Resource, hint)}
		}
	}
	return nil
}

func resources(s *subject.Subject) []string {
	names := []string{"customresourcedefinitions", "apiservices"}
	for kind := range native.Scheme.AllKnownTypes() {
		if native.New(kind) != nil {
			plural, _ := meta.UnsafeGuessKindToResource(kind)
			names = append(names, plural.Resource)
		}
	}
	for _, crd := range s.CRDs {
		names = append(names, crd.Spec.Names.Plural)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
