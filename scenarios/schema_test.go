package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	openapi "k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/sim/fault"
)

func loadSchema(t *testing.T) *openapi.Schema {
	schema := new(openapi.Schema)
	if err := json.Unmarshal([]byte(mustRead(t, "scenario.schema.json")), schema); err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaHasTheFieldsOfTheTypes(t *testing.T) {
	manual := mustRead(t, "../docs/scenarios.md")
	enums := map[string]string{
		".steps.fault.kind":         fmt.Sprint(fault.Kinds()),
		".steps.fault.error":        fmt.Sprint(append(fault.Errors(), fault.Internal, fault.TooManyRequests)), // also as numbers
		".steps.fault.verb":         fmt.Sprint(verbs),
		".steps.delete.propagation": fmt.Sprint(propagations),
		".settle":                   fmt.Sprint([]int{Version}),
	}
	jsonTypes := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Uint64: "integer",
		reflect.Map: "object", reflect.Struct: "object", reflect.Slice: "array",
	}
	var compare func(path string, goType reflect.Type, schema openapi.Schema)
	compare = func(path string, goType reflect.Type, schema openapi.Schema) {
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		if goType.Name() == "Duration" {
			goType = reflect.TypeFor[string]()
		}
		if want, isEnum := enums[path]; isEnum {
			if got := fmt.Sprint(schema.Enum); got != want {
				t.Errorf("%s: the schema allows %s, want %s", path, got, want)
			}
		} else if !schema.Type.Contains(jsonTypes[goType.Kind()]) {
			t.Errorf("%s: the schema has the type %v for a %s", path, schema.Type, goType)
		}
		if goType.Kind() == reflect.Slice {
			compare(path, goType.Elem(), *schema.Items.Schema)
		}
		if goType.Kind() != reflect.Struct || goType.Name() == "Unstructured" {
			return
		}
		var keys, required []string
		for _, f := range document.FieldsOf(goType) {
			if keys = append(keys, f.Key); f.Required {
				required = append(required, f.Key)
			}
			if !strings.Contains(manual, "`"+f.Key+"`") {
				t.Errorf("the manual does not mention %s.%s", path, f.Key)
			}
			compare(path+"."+f.Key, goType.FieldByIndex(f.Index).Type, schema.Properties[f.Key])
		}
		slices.Sort(keys)
		diff := cmp.Diff(keys, slices.Sorted(maps.Keys(schema.Properties))) + cmp.Diff(required, schema.Required)
		if diff != "" || schema.AdditionalProperties == nil || schema.AdditionalProperties.Allows {
			t.Errorf("%s: the schema has other keys, or allows any: %s", path, diff)
		}
	}
	compare("", reflect.TypeFor[Scenario](), *loadSchema(t))
	for _, kind := range fault.Kinds() {
		if !strings.Contains(manual, "`"+string(kind)+"`") {
			t.Errorf("the manual does not mention the fault %s", kind)
		}
	}
}

func examples(t *testing.T, page, language string) []string {
	var texts []string
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(mustRead(t, "../docs/"+page), -1) {
		texts = append(texts, m[1])
	}
	if len(texts) == 0 {
		t.Fatalf("%s has no %s example", page, language)
	}
	return texts
}

func TestSchemaAndParseAgree(t *testing.T) {
	schema := loadSchema(t)
	check := func(text string, valid bool) {
		value, err := document.Value(text)
		if err != nil {
			t.Fatal(err)
		}
		_, parseErr := Parse("example", []byte(text))
		schemaErr := validate.AgainstSchema(schema, value, strfmt.Default)
		if (parseErr == nil) != valid || (schemaErr == nil) != valid {
			t.Errorf("%s\nParse: %v\nschema: %v", text, parseErr, schemaErr)
		}
	}
	// The validator has no integers past 2^53.
	for _, text := range append(examples(t, "scenarios.md", "yaml"), with(everyStep, "18446744073709551615", "1")) {
		check(text, true)
	}
	for _, step := range []string{
		"{}", "{wait: 1s}", "{restart: true, settle: true}", "{restart: false}", "{aply: {}}", "{apply: {kind: A}}", "{advance: 5 minutes}",
		"{patch: {kind: A, name: a}}", "{delete: {kind: A}}", "{fault: {kind: fire}}", "{fault: {kind: lag, skip: -1}}",
	} {
		check("settle: 1\nsteps: ["+step+"]", false)
	}
}

func TestImportingManualIsTrue(t *testing.T) {
	texts := examples(t, "importing.md", "text")
	got, err := Import("report.txt", []byte(texts[0]), shopOptions(t))
	want := Imported{
		Cases: []Scenario{mustParse(t, examples(t, "importing.md", "yaml")[0])},
		Notes: strings.Split(strings.TrimSpace(texts[1]), "\n"),
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s\n%s", err, diff, strings.Join(got.Notes, "\n"))
	}
}
