package scenarios

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/settle/settle/internal/base/document"
)

var (
	someText = rapid.SampledFrom([]string{"a", "web", "app:1.2", "", "true", "80", "two words", "Three more words", "k: v", "it's",
		`say "hi"`, "--flag=1", "/a/b", "- x", "<b>", "a # b", "line\nnext\n", "top:\n  inner: 1\n", "> q\n```\n...\n---\nend", "naïve"})
	nameKey = regexp.MustCompile(`(?i)name(space)?$|^key$`)
	someKey = rapid.SampledFrom([]string{"app", "name", "image", "kind", "a.b/c", "LOG_LEVEL", "Team", "spec"})
)

// drawValue draws a value that the schema accepts, as far as the importer looks at schemas.
func drawValue(t *rapid.T, props apiextensionsv1.JSONSchemaProps) any {
	switch {
	case len(props.Enum) > 0:
		value, err := document.Value(string(rapid.SampledFrom(props.Enum).Draw(t, "enum").Raw))
		if err != nil {
			t.Fatal(err)
		}
		return value
	case props.Type == "integer", props.Type == "number", props.XIntOrString:
		return rapid.Int64Range(0, 99).Draw(t, "number")
	case props.Type == "boolean":
		return rapid.Bool().Draw(t, "bool")
	case props.Pattern != "":
		printable := regexp.MustCompile(`^[!-~]*$`)
		return rapid.StringMatching(props.Pattern).Filter(printable.MatchString).Draw(t, "match")
	case props.Type == "array":
		list := []any{}
		for range rapid.IntRange(0, 2).Draw(t, "length") {
			list = append(list, drawValue(t, *props.Items.Schema))
		}
		return list
	case props.Type != "object":
		return someText.Draw(t, "text")
	}
	fields := map[string]any{}
	keys := slices.Clone(props.Required)
	for range rapid.IntRange(0, 4).Draw(t, "keys") {
		switch {
		case len(props.Properties) > 0:
			keys = append(keys, rapid.SampledFrom(slices.Sorted(maps.Keys(props.Properties))).Draw(t, "key"))
		case props.AdditionalProperties != nil:
			fields[someKey.Draw(t, "key")] = drawValue(t, *props.AdditionalProperties.Schema)
		case props.XPreserveUnknownFields != nil:
			fields[someKey.Draw(t, "key")] = map[string]any{"a": someText.Draw(t, "text")}
		}
	}
	for _, key := range keys {
		if fields[key] == nil {
			fields[key] = drawValue(t, props.Properties[key])
		}
		if fields[key] == "<b>" && nameKey.MatchString(key) {
			fields[key] = "b" // in a name it would be a mark, which the importer replaces
		}
	}
	return fields
}

// printed writes fields in any order below the top, with lists indented or not.
func printed(t *rapid.T, fields map[string]any) string {
	node, err := document.NodeOf(fields)
	if err != nil {
		t.Fatal(err)
	}
	var shuffle func(*yaml.Node)
	shuffle = func(parent *yaml.Node) {
		for _, child := range parent.Content {
			if shuffle(child); child.Kind == yaml.MappingNode && len(child.Content) > 2 {
				child.Content = slices.Concat(rapid.Permutation(slices.Collect(slices.Chunk(child.Content, 2))).Draw(t, "order")...)
			}
		}
	}
	shuffle(node)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	if encoder.SetIndent(2); rapid.Bool().Draw(t, "compact") {
		encoder.CompactSeqIndent()
	}
	if err := encoder.Encode(node); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

type damage struct {
	name string
	do   func(t *rapid.T, text string) string
	// excuse, if set, matches the note or error that must be there when the object comes out otherwise.
	excuse string
}

func always(change func(string) string) func(*rapid.T, string) string {
	return func(_ *rapid.T, text string) string { return change(text) }
}

func around(before, after string) func(*rapid.T, string) string {
	return always(func(text string) string { return before + text + after })
}

func lineFormat(format string) func(*rapid.T, string) string {
	return always(func(text string) string {
		return eachLine(text, func(i int, line string) string { return fmt.Sprintf(format, i+1, line) })
	})
}

var (
	quotedValue = regexp.MustCompile(`(?m)(: |- )"([^"\\]*)"$`)
	plainValue  = regexp.MustCompile(`(?m)^(  (?:- )?\w+: )\w+$`)
)

const unsure = `ambiguous|as the text of|no place for this line`

var damages = []damage{
	{"none", around("", ""), ""},
	{"fence", around("It breaks:\n```yaml\n", "```\nWhy?\n"), ""},
	{"other fence", around("~~~console\n$ kubectl get shop -o yaml\n", "$ date\n~~~\n"), ""},
	{"first line on the fence", around("```", "```"), ""},
	{"prose", around("Steps:\n- Apply this\n", "\nExpected: it works.\nerror: it does not\n"), ""},
	{"details", around("<details><summary>CR</summary>\n\n```\n", "```\n</details>\n"), ""},
	{"pre", always(func(text string) string { return "<pre><code>" + html.EscapeString(text) + "</code></pre>" }), ""},
	{"heredoc", around("cat <<'EOF' | kubectl apply -f -\n", "EOF\n"), ""},
	{"quoted", always(func(text string) string { return "She wrote:\n" + prefixed("> ", fenced(text)) }), ""},
	{"indented", always(func(text string) string { return "1. Apply\n\n" + prefixed("    ", text) + "\n2. Wait\n" }), ""},
	{"backticks on each line", lineFormat("`%[2]s`"), ""},
	{"cat -n", lineFormat("%6d\t%s"), ""},
	{"bat", lineFormat("%4d   │ %s"), ""},
	{"box", lineFormat("│ %-200[2]s │"), ""},
	{"CRLF and BOM", always(func(text string) string { return "\uFEFF" + with(fenced(text), "\n", "\r\n") }), ""},
	{"no-break spaces", always(func(text string) string { return "See\n" + with(text, "  ", "\u00a0\u00a0") }), ""},
	{"padding", always(func(text string) string { return fenced(with(text, "\n", "   \n")) }), ""},
	{"padding, bare", lineFormat("%[2]s  "), "kept the spaces"},
	{"smart quotes", always(func(text string) string { return fenced(quotedValue.ReplaceAllString(text, "$1“$2”")) }), ""},
	{"issue JSON", func(t *rapid.T, text string) string {
		body, err := json.Marshal(map[string]string{"body": "So:\r\n" + fenced(text)})
		if err != nil {
			t.Fatal(err)
		}
		return string(body)
	}, ""},
	{"JSON", func(t *rapid.T, text string) string {
		value, err := document.Value(text)
		body, _ := json.MarshalIndent(value, "", "\t") // came from a document
		if err != nil {
			t.Fatal(err)
		}
		return "$ kubectl get -o json\n" + string(body) + "\nAny idea?"
	}, ""},
	{"tabs", func(t *rapid.T, text string) string {
		tab := strings.Repeat(" ", rapid.SampledFrom([]int{2, 4, 8}).Draw(t, "tab"))
		return eachLine(text, func(_ int, line string) string {
			if rest, found := strings.CutPrefix(line, tab); found && rapid.Bool().Draw(t, "tabbed") {
				return "\t" + rest
			}
			return line
		})
	}, "ambiguous"},
	{"elision", func(t *rapid.T, text string) string {
		mark := rapid.SampledFrom([]string{"...", "  ...", "....", "  .....", "  # ...", "  [...]"}).Draw(t, "mark")
		return strings.Replace(text, "\nspec:", "\n"+mark+"\nspec:", 1)
	}, ""},
	{"redaction mark", func(t *rapid.T, text string) string {
		mark := rapid.SampledFrom([]string{"<hidden>", "xxxx", "++++", "****"}).Draw(t, "mark")
		head, spec, _ := strings.Cut(text, "\nspec:")
		return fenced(head + "\nspec:" + plainValue.ReplaceAllString(spec, "${1}"+mark))
	}, "a mark or a variable"},
	{"line missing", func(t *rapid.T, text string) string {
		lines := slices.Collect(strings.Lines(text))
		i := rapid.IntRange(4, len(lines)-1).Draw(t, "line")
		cut := strings.Join(slices.Delete(lines, i, i+1), "")
		if _, err := document.Value(cut); err == nil {
			return text // still valid, so nobody could tell
		}
		return cut
	}, "not valid YAML|appears twice"},
	{"lost indentation", always(flat), unsure},
	{"one pair of backticks", always(func(text string) string { return "I have `" + strings.TrimSpace(flat(text)) + "`\n" }), unsure},
	{"glued prose", always(func(text string) string {
		return "- Apply this\n" + strings.TrimSpace(flat(text)) + "The Pods do not roll.\nEnvironment\n"
	}), unsure},
}

func TestDamagedTextImportsTheSameOrSaysWhy(t *testing.T) {
	checkDamages(t, loadCRDs(t, "testdata/crd.yaml"), damages)
}

func checkDamages(t *testing.T, crds []*apiextensionsv1.CustomResourceDefinition, damages []damage) {
	for _, d := range damages {
		t.Run(d.name, func(t *testing.T) {
			same, all := 0, 0
			rapid.Check(t, func(t *rapid.T) {
				crd := crds[rapid.IntRange(0, len(crds)-1).Draw(t, "crd")]
				version := crd.Spec.Versions[0]
				cr := &unstructured.Unstructured{Object: map[string]any{
					"apiVersion": crd.Spec.Group + "/" + version.Name, "kind": crd.Spec.Names.Kind,
					"metadata": map[string]any{"name": "demo"}, "spec": drawValue(t, version.Schema.OpenAPIV3Schema.Properties["spec"]),
				}}
				text := d.do(t, printed(t, cr.Object))
				got, err := Import("issue.txt", []byte(text), ImportOptions{CRDs: crds})
				said := fmt.Sprint(strings.Join(got.Notes, "\n"), err)
				diff := cmp.Diff([]Scenario{redacted(Scenario{Version: Version, Steps: []Step{{Apply: cr}}})}, got.Cases)
				if all++; diff == "" {
					same++
				} else if d.excuse == "" || !regexp.MustCompile(d.excuse).MatchString(said) {
					t.Fatalf("misread in silence:\n%s\n%s\n%s", text, said, diff)
				}
			})
			// To call everything ambiguous must not pass.
			if t.Logf("%d of %d came out the same", same, all); d.excuse == unsure && all >= 100 && same < all/2 {
				t.Fail()
			}
		})
	}
}
