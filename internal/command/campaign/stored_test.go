//go:build unix

package campaign

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/settle/settle/internal/verdict/result"
)

// expectSuperset requires all that old says to be in now, which may say more.
func expectSuperset(t *testing.T, at string, now, old any) {
	t.Helper()
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, value := range old {
			expectSuperset(t, at+"."+key, fields[key], value)
		}
	case []any:
		list, _ := now.([]any)
		if expect(t, "the length of "+at, len(list), len(old)); len(list) == len(old) {
			for i := range old {
				expectSuperset(t, fmt.Sprintf("%s[%d]", at, i), list[i], old[i])
			}
		}
	default:
		expect(t, at, now, old)
	}
}

// The archive was written by the release 502091c, and is never to be made anew. It holds two shards with a finding,
// a campaign that passed, a list of known findings, and what that release's "settle report --json" said of each campaign.
func TestFoldersOfTheFirstReleaseOpenWhole(t *testing.T) {
	archive, err := zip.OpenReader(filepath.Join("testdata", "format-1.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", archive); err != nil {
		t.Fatal(err)
	}
	for name, corpus := range map[string]int{"jenkins": 1, "rbg": 3} {
		dir := filepath.Join("campaigns", name)
		outcome, err := Merge([]string{dir}, "", "")
		if err != nil {
			t.Fatal(err)
		}
		var now, old any
		data, _ := outcome.JSON()
		if json.Unmarshal(data, &now) != nil || readJSON(name+".json", &old) != nil {
			t.Fatal("a report is no JSON")
		}
		expectSuperset(t, name, now, old)
		for _, f := range outcome.Findings {
			saved, _ := os.ReadFile(f.File)
			expect(t, "the scenario", f.YAML, string(saved))
			expect(t, "it has a timeline", len(f.Timeline) > 100, true)
		}
		findings, others, notes, err := readCorpus(Config{Name: name, Corpus: dir})
		expect(t, "the corpus", fmt.Sprint(len(findings)+len(others), notes, err), fmt.Sprint(corpus, " [] <nil>"))
	}
	expect(t, "an old folder is settle's own", checkCampaignFolder(filepath.Join("campaigns", "rbg")), nil)
	outcome, err := Merge([]string{"campaigns"}, "merged", "known.txt")
	if err != nil || outcome.Verdict != result.Pass || len(outcome.Known) != 1 {
		t.Errorf("with the known finding: %v\n%s", err, outcome.Text())
	}
}
