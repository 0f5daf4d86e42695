// Package docs_test keeps the manual's examples the same as the ones that tests run.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			texts[file] = string(data)
		}
	}
	return texts
}

func TestExamplesComeFromTests(t *testing.T) {
	var tested strings.Builder
	for _, text := range read(t, "../examples/website/test/settle/*_test.go", "../properties/example_test.go", "../testdata/golden/*.txt") {
		tested.WriteString(text)
	}
	for page, text := range read(t, "findings.md", "go-tests.md") {
		blocks := regexp.MustCompile("(?s)```(?:go|text)\n(.*?)```").FindAllStringSubmatch(text, -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no example", page)
		}
		for _, block := range blocks {
			if !strings.Contains(tested.String(), block[1]) {
				t.Errorf("%s: no test or golden report has this:\n%s", page, block[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for page, text := range read(t, "../*.md", "*.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestEveryPropertyAndQuestionIsDescribed(t *testing.T) {
	page := read(t, "properties.md")["properties.md"]
	for file, text := range read(t, "../properties/suite/*.go", "../internal/verdict/result/grounds.go") {
		for _, name := range regexp.MustCompile(`(?:Property|Question|Excuse) += "(.+)"`).FindAllStringSubmatch(text, -1) {
			if !strings.Contains(page, "| `"+name[1]+"` |") {
				t.Errorf("properties.md lacks %s, of %s", name[1], file)
			}
		}
	}
}
