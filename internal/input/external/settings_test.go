package external

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/sim/server/embedded"
)

func TestBadSettingsNameTheFileAndTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"exec: x":                                            "it has no version",
		"version: 2\nnovelty: 1":                             "it has version 2",
		"version: 1\nsamlpes: []":                            `mine.yaml:2: unknown key "samlpes": did you mean "samples"?`,
		"version: 1\nexec: [":                                "mine.yaml:2: not valid YAML",
		"version: 1\nwait: {quiet: -1s}":                     "negative",
		"version: 1\nwebhookPort: 70000":                     "no port",
		"version: 1\nready: self.status.":                    "ready: ERROR",
		"version: 1\nheld: 1 + 1":                            "held: the expression gives int",
		"version: 1\napplication: {http: [{status: 7}]}":     "application.http[0].status",
		"version: 1\napplication: {actors: [{apply: {}}]}":   "application.actors[0].apply needs",
		"version: 1\napplication: {exits: [{code: 1}]}":      "application.exits[0] needs",
		"version: 1\napplication: {ready: {when: 'nope.x'}}": "application.ready.when",
	} {
		f := &Flags{Exec: "true", Settings: write(t, "mine.yaml", content)}
		_, err := f.Load(embedded.New, nil, []string{"testdata/install.yaml"}, nil)
		wantText(t, fmt.Sprint(err), "mine.yaml:", want)
	}
}

func TestTheManualsSettingsLoad(t *testing.T) {
	var manual []byte
	for _, page := range must(filepath.Glob("../../../docs/*.md")) {
		manual = append(manual, must(os.ReadFile(page))...)
	}
	blocks := regexp.MustCompile("(?s)```yaml\n(version: .*?)```").FindAllSubmatch(manual, -1)
	if len(blocks) == 0 {
		t.Fatal("the manual shows no settings")
	}
	for _, block := range blocks {
		s := &settings{}
		err := s.parse(block[1])
		s.Main, s.PreviousMain, s.Exec = "", "", "true" // a reader's packages are not here to be built
		if s.CRDs, s.Install, s.Samples = nil, []string{"testdata/install.yaml"}, nil; err == nil {
			_, err = s.load(embedded.New)
		}
		if err != nil {
			t.Errorf("%v in:\n%s", err, block[1])
		}
	}
}

func TestAPredicateIsFalseWhereAFieldIsMissing(t *testing.T) {
	ready, w := must(predicate("ready", "self.status.replicas >= 2")), newWidget()
	for _, c := range []struct {
		status any
		want   bool
	}{{nil, false}, {map[string]any{"replicas": int64(1)}, false}, {map[string]any{"replicas": int64(2)}, true}} {
		if w.Object["status"] = c.status; ready(w) != c.want {
			t.Errorf("with the status %v it is not %v", c.status, c.want)
		}
	}
}

func TestArgsRepeatTheFlags(t *testing.T) {
	given, again := Flags{Exec: "--a 'b c'", Previous: "old", Settings: "s.yaml"}, Flags{}
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.Register(set)
	if err := set.Parse(given.Args()); err != nil || again != given {
		t.Errorf("got %+v and %v", again, err)
	}
}

func TestManifestsFromStandardInputAreKept(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	manifests := must(os.ReadFile("testdata/install.yaml"))
	names := must(subject.KeepStdin([]string{"a.yaml", "-"}, strings.NewReader(string(manifests))))
	if names[0] != "a.yaml" || !slices.Equal(must(os.ReadFile(names[1])), manifests) {
		t.Errorf("got %v", names)
	}
	_, err := subject.KeepStdin([]string{"-"}, strings.NewReader(""))
	wantText(t, fmt.Sprint(err), "standard input")
}

func TestAnUnreadableSampleInAFolderIsSkipped(t *testing.T) {
	template := write(t, "template.yaml", "kind: {{ .Kind }\n")
	s := load(t, &Flags{Exec: "true"}, "", nil, []string{"testdata/install.yaml"}, []string{filepath.Dir(template), "testdata/widget.yaml"})
	if wantText(t, fmt.Sprint(s.Skipped), "template.yaml is skipped"); len(s.Starts) != 1 {
		t.Errorf("got %d samples", len(s.Starts))
	}
	if _, err := (&Flags{Exec: "true"}).Load(embedded.New, nil, []string{"testdata/install.yaml"}, []string{template}); err == nil {
		t.Error("a file that was named is skipped too")
	}
}
