package scenarios

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

// The files in testdata/stored were written by the first release. They must never be edited.
func TestStoredScenariosOpenWhole(t *testing.T) {
	files, _ := filepath.Glob("testdata/stored/*.yaml")
	if len(files) < 4 {
		t.Fatalf("found only %v", files)
	}
	values := func(text string) (value any) {
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return value
	}
	for _, file := range files {
		documents := strings.Split(mustRead(t, file), "\n---\n")
		got, err := Import(file, []byte(mustRead(t, file)), ImportOptions{CRDs: loadCRDs(t, referenceCRDs)})
		if err != nil || len(got.Cases) != len(documents) || len(got.Notes) > 0 {
			t.Fatalf("%s: %d cases, %v, %v", file, len(got.Cases), got.Notes, err)
		}
		for i, s := range got.Cases {
			again, err := s.Marshal()
			if diff := cmp.Diff(values(documents[i]+"\n"), values(string(again))); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", file, err, diff)
			}
		}
	}
}
