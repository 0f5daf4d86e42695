package external

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// statusAnswer stands in for the controller of another project's resource that the operator makes.
type statusAnswer struct {
	Kind   string         `json:"kind"`
	Name   pattern        `json:"name,omitempty"`
	Status map[string]any `json:"status,omitempty"`
	// StatusExpression is CEL over that resource.
	StatusExpression string `json:"statusExpression,omitempty"`
}

func modelStatuses(answers []statusAnswer) (func(*unstructured.Unstructured) (map[string]any, error), error) {
	if len(answers) == 0 {
		return nil, nil
	}
	expressions := make([]*expression, len(answers))
	for i, a := range answers {
		if a.Kind == "" || (a.Status == nil) == (a.StatusExpression == "") {
			return nil, fmt.Errorf("application.statuses[%d] needs a kind, and either status or statusExpression", i)
		}
		var err error
		if expressions[i], err = compile(objectEnvironment, fmt.Sprintf("application.statuses[%d].statusExpression", i), a.StatusExpression); err != nil {
			return nil, err
		}
	}
	return func(o *unstructured.Unstructured) (status map[string]any, _ error) {
		for i, a := range answers {
			if a.Kind != o.GetKind() || !a.Name.matches(o.GetName()) {
				continue
			} else if a.Status != nil {
				return a.Status, nil
			}
			text, err := expressions[i].text(variables{"self": o.Object}, "")
			if err == nil && json.Unmarshal([]byte(text), &status) != nil {
				err = fmt.Errorf("%s must give a map", expressions[i].setting)
			}
			return status, err
		}
		return nil, nil
	}, nil
}
