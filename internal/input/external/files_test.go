package external

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/server/embedded"
)

// savedVariants returns a file as editors and shells save it.
func savedVariants(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf))
	}
	// Doubling the indentation moves what follows a dash too.
	wide := regexp.MustCompile(`(?m)^( *)- `).ReplaceAllString(regexp.MustCompile(`(?m)^ +`).ReplaceAllString(text, "$0$0"), "$1-   ")
	return map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\uFEFF" + crlf,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"four spaces": wide, "all indented": regexp.MustCompile(`(?m)^[^-\n]`).ReplaceAllString(text, "  $0"),
		"no last line end": strings.TrimSuffix(text, "\n"), "markers": "# mine\n---\n" + text + "...\n",
	}
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: one\n  annotations:\n    note: |\n      café\n      two\nspec:\n  size: small\n"
	install := string(must(os.ReadFile("testdata/install.yaml")))
	crds := must(subject.CRDsIn(must(subject.ReadManifests(nil, []string{"testdata/install.yaml"}))))
	imported := func(file string) any {
		return must(scenarios.Import("f", must(os.ReadFile(file)), scenarios.ImportOptions{CRDs: crds})).Cases
	}
	for kind, test := range map[string]struct {
		text string
		read func(file string) any
	}{
		"scenario": {"settle: 1\ndescription: café\nsteps:\n  - patch:\n      kind: Widget\n      name: one\n      set:\n        spec.size: large\n    wait: 5s\n",
			imported},
		"manifest": {widget, imported},
		"sample": {widget, func(file string) any {
			return load(t, &Flags{Exec: "true"}, "", nil, []string{"testdata/install.yaml"}, []string{file}).Starts[0].Objects
		}},
		"install": {install, func(file string) any { return load(t, &Flags{Exec: "true"}, "", nil, []string{file}, nil).Installed }},
		"CRD":     {install, func(file string) any { return load(t, &Flags{Exec: "true"}, "", []string{file}, nil, nil).CRDs }},
		"CRD of an Environment": {install, func(file string) any {
			return must(embedded.New(&envtest.Environment{CRDDirectoryPaths: []string{file}}).CRDs())
		}},
		"settings": {"version: 1\nexec: run café\nenv:\n  MODE: fast\npin:\n  - spec.size\nready: |\n  true &&\n  true\nstrict: true\n", func(file string) any {
			s := must(readSettings(file))
			return []any{s.Exec, s.Env, s.Pin, s.Ready, s.Strict}
		}},
	} {
		want := test.read(write(t, "clean.yaml", test.text))
		for name, text := range savedVariants(test.text) {
			t.Run(kind+"/"+name, func(t *testing.T) {
				if diff := cmp.Diff(want, test.read(write(t, "saved.yaml", text))); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestTextInSettingsStaysAsTyped(t *testing.T) {
	s := must(readSettings(write(t, "settle.yaml", `version: 1
exec: true
env: {<<: {MODE: 1, SIZE: 1e3}, VERSION: 1.10, MODE: 0755, ON: no, DAY: 2024-01-02, EMPTY: }
application: {exec: [{stdout: 1.0}]}
CreateOnly: [spec.size]
samples:
`)))
	want := map[string]string{"VERSION": "1.10", "MODE": "0755", "ON": "no", "SIZE": "1e3", "DAY": "2024-01-02", "EMPTY": ""}
	if diff := cmp.Diff([]any{"true", want, "1.0", []string{"spec.size"}}, []any{s.Exec, s.Env, s.Application.Exec[0].Stdout, s.CreateOnly}); diff != "" {
		t.Error(diff)
	}
}

func TestSamplesAreReadAlikeFromFlagSettingsAndSuite(t *testing.T) {
	folder := t.TempDir()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: as-typed}}\n"
	for name, text := range map[string]string{
		"a-dump.yaml":   "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, uid: u-1, resourceVersion: '7'}, spec: {size: small}, status: {}}\n",
		"b-named.YML":   "{apiVersion: example.com/v1, kind: Widget, metadata: {name: b}, spec: {login: login}}\n",
		"c-case.yaml":   "{apiVersion: example.com/v1, kind: widget, metadata: {name: c}}\n",
		"empty.yaml":    "",
		"._a-dump.yaml": "\x00\x05",
		"login.yaml":    secret,
		"other.yaml":    strings.Replace(secret, "login", "other", 1),
		"template.yaml": "kind: {{ .Kind }\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	objects := func(text string) subject.Sample {
		return subject.Sample{Objects: must(scenarios.Manifests("want", []byte(text)))}
	}
	want := []subject.Sample{
		objects("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: small}}"),
		objects(secret + "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: b}, spec: {login: login}}"),
		objects("{apiVersion: example.com/v1, kind: Widget, metadata: {name: c}}"),
	}
	for i, name := range []string{"a-dump.yaml", "b-named.YML", "c-case.yaml"} {
		want[i].File = filepath.Join(folder, name)
	}
	want[1].With = []string{filepath.Join(folder, "login.yaml")}
	crds := []string{"testdata/install.yaml"}
	for way, s := range map[string]*subject.Subject{
		"flag":     load(t, &Flags{Exec: "true"}, "", crds, nil, []string{folder}),
		"settings": load(t, &Flags{Exec: "true"}, "samples: ['"+folder+"']", crds, nil, nil),
		"Suite":    must(subject.Load(suite.Suite{Server: embedded.New(&envtest.Environment{CRDDirectoryPaths: crds}), Samples: []string{folder}})),
	} {
		if diff := cmp.Diff(want, s.Starts); diff != "" {
			t.Errorf("%s:\n%s", way, diff)
		}
		wantText(t, strings.Join(s.Skipped, "\n"), "empty.yaml is skipped", "other.yaml is skipped", "template.yaml is skipped", "removed the server's fields")
	}
}
