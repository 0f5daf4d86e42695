package output

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/scenarios"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func scenario(steps string) scenarios.Scenario {
	return must(scenarios.Parse("steps", []byte("settle: 1\nsteps:\n"+steps)))
}

var sample = `
- apply:
    {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {pin: xyz, site: shop},
     data: {a: ` + encode("f1rst-value") + `, b: ` + encode(`{"auths":{"r":"s3cond-value"}}`) + `}}
- apply:
    apiVersion: example.com/v1
    kind: Site
    metadata: {name: shop}
    spec: {password: weakword, adminPassword: 987654, url: "pg://me:th1rd@db", motto: "f1rst-value!", copy: ` + encode("f1rst-value") + `}
`

func TestASavedScenarioHasNoSecretAndGetsThemBack(t *testing.T) {
	found := scenario(sample + `
- patch: {kind: Secret, name: db, set: {data.a: ` + encode("f1rst-value-2") + `, stringData.made: generated-1}}
- patch: {kind: Site, name: shop, merge: {spec: {password: weakword}}}`)
	before := found.DeepCopy()
	saved := string(must(Safe(SecretsOf(nil, scenario(sample)), found).Marshal()))
	for _, secret := range []string{"f1rst", encode("f1rst-"), encode(`{"auths":`), "xyz", "weakword", "987654", "th1rd"} {
		if strings.Contains(saved, secret) {
			t.Errorf("%s is in:\n%s", secret, saved)
		}
	}
	if !strings.Contains(saved, "name: shop") || !strings.Contains(saved, "generated-1") {
		t.Errorf("too much is gone from:\n%s", saved)
	}
	// By then the samples have gained a secret, ahead of the others.
	later := SecretsOf(nil, scenario("- apply: {apiVersion: v1, kind: Secret, metadata: {name: new}, stringData: {a: an0ther}}"+sample))
	if diff := cmp.Diff(found, Restored(later, must(scenarios.Parse("saved", []byte(saved))))) + cmp.Diff(before, found); diff != "" {
		t.Error(diff)
	}
}

func TestSafeReachesEveryString(t *testing.T) {
	type verdict string
	type inner struct{ Lines []string }
	type report struct {
		Text    string
		Verdict verdict
		Command string `output:"verbatim"`
		Inner   *inner
		Pair    [1]inner
		ByName  map[string]any
	}
	fill := func(text string) report {
		return report{text, "pl4nted", "pl4nted", &inner{[]string{text}}, [1]inner{{[]string{text}}}, map[string]any{text: []any{"a://b:" + text + "@c"}}}
	}
	given := fill("pl4nted")
	got := Safe(nil, given)
	if diff := cmp.Diff(fill(got.Text), got) + cmp.Diff(fill("pl4nted"), given); diff != "" || !strings.HasPrefix(got.Text, "redacted") {
		t.Errorf("%+v\n%s", got, diff)
	}
}

func TestACommandsSecretIsKeptPrivately(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("HOME", cache)
	t.Setenv("XDG_CACHE_HOME", cache)
	const line, harmless = "API_TOKEN=t0p-secret ./manager --db pg://me:$PASSWORD@db", "./manager --token-file=/run/token"
	shown := SafeCommand(line)
	if strings.Contains(shown, "t0p") || !strings.HasSuffix(shown, "./manager --db pg://me:$PASSWORD@db") || RestoredCommand(shown) != line {
		t.Errorf("it shows as %q, and comes back as %q", shown, RestoredCommand(shown))
	}
	if SafeCommand(harmless) != harmless || RestoredCommand(harmless) != harmless {
		t.Error("a command with no secret changes")
	}
	kept := must(filepath.Glob(must(privatePath("*"))))
	if len(kept) != 1 || must(os.Stat(kept[0])).Mode().Perm()&0o077 != 0 {
		t.Errorf("want one private file: %v", kept)
	}
}

func TestCheckReplaceable(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"ours": "ours", "theirs": "notes", "empty": ""} {
		must(0, WriteFile(name, []byte(text)))
	}
	must(0, os.Symlink("theirs", "link"))
	for name, want := range map[string]bool{"ours": true, "empty": true, "new": true, os.DevNull: true, "theirs": false, "link": false, ".": false} {
		if err := CheckReplaceable(name, func(start []byte) bool { return string(start) == "ours" }); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
