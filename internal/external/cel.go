package external

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/properties/suite"
)

// celCostLimit is the API server's own limit for one rule.
const celCostLimit = 1_000_000

// predicate compiles CEL over self. It returns nil for no text. An expression
// that cannot be evaluated, such as one about a status that is still missing, is false.
func predicate(setting, text string) (suite.Predicate, error) {
	if text == "" {
		return nil, nil
	}
	env, err := cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings())
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(text)
	if issues.Err() != nil {
		return nil, fmt.Errorf("%s: %w", setting, issues.Err())
	}
	if kind := tree.OutputType(); !kind.IsExactType(cel.BoolType) && !kind.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("%s: the expression gives %s, and must give true or false", setting, kind)
	}
	program, err := env.Program(tree, cel.CostLimit(celCostLimit))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return func(o *unstructured.Unstructured) bool {
		value, _, err := program.Eval(map[string]any{"self": o.Object})
		return err == nil && value.Value() == true
	}, nil
}
