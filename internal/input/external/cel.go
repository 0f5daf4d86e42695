package external

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/properties/suite"
)

// celCostLimit is the API server's own limit for one rule.
const celCostLimit = 1_000_000

// variables are what an expression reads. A value may be a func() any, which is called only if it is read.
type variables = map[string]any

var (
	objectEnvironment = sync.OnceValues(func() (*cel.Env, error) { return celEnvironment("self") })
	callEnvironment   = sync.OnceValues(func() (*cel.Env, error) { return celEnvironment("self", "pod", "request") })
)

func celEnvironment(names ...string) (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Lists(), ext.Regex(), ext.Encoders(), ext.Bindings(),
	}
	for _, name := range names {
		options = append(options, cel.Variable(name, cel.DynType))
	}
	return cel.NewEnv(options...)
}

// expression is compiled CEL. It is nil for a setting that is left out.
type expression struct {
	setting string
	program cel.Program
}

// compile checks that text can give a value of one of the wanted types, if any are named.
func compile(environment func() (*cel.Env, error), setting, text string, wanted ...*cel.Type) (*expression, error) {
	if text == "" {
		return nil, nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(text)
	if issues.Err() != nil {
		return nil, fmt.Errorf("%s: %w", setting, issues.Err())
	}
	if kind := tree.OutputType(); len(wanted) > 0 && !slices.ContainsFunc(append(wanted, cel.DynType), kind.IsExactType) {
		want := "a number"
		if wanted[0] == cel.BoolType {
			want = "true or false"
		}
		return nil, fmt.Errorf("%s: the expression gives %s, and must give %s", setting, kind, want)
	}
	program, err := env.Program(tree, cel.CostLimit(celCostLimit))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return &expression{setting, program}, nil
}

func (e *expression) evaluate(v variables) (ref.Val, error) {
	value, _, err := e.program.Eval(v)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.setting, err)
	}
	return value, nil
}

// holds is false if e cannot be evaluated, as when it reads a status that is still missing.
func (e *expression) holds(v variables) bool {
	if e == nil {
		return true
	}
	value, err := e.evaluate(v)
	return err == nil && value.Value() == true
}

// text returns a string as it is, and any other value as JSON.
func (e *expression) text(v variables, otherwise string) (string, error) {
	if e == nil {
		return otherwise, nil
	}
	value, err := e.evaluate(v)
	if err != nil {
		return "", err
	}
	if text, is := value.Value().(string); is {
		return text, nil
	}
	converted, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return "", fmt.Errorf("%s: %w", e.setting, err)
	}
	data, err := json.Marshal(converted.(*structpb.Value).AsInterface())
	return string(data), err
}

// predicate compiles CEL over self. It returns nil for no text.
func predicate(setting, text string) (suite.Predicate, error) {
	e, err := compile(objectEnvironment, setting, text, cel.BoolType)
	if e == nil {
		return nil, err
	}
	return func(o *unstructured.Unstructured) bool { return e.holds(variables{"self": o.Object}) }, nil
}
