package properties

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/settle/settle/internal/judge"
	"github.com/settle/settle/internal/output"
	"github.com/settle/settle/internal/result"
	"github.com/settle/settle/internal/subject"
)

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// savedFolder is where a test's shrunk failures are kept.
func savedFolder(test string) string {
	return filepath.Join("testdata", "settle", unsafeInName.ReplaceAllString(test, "_"))
}

func save(test string, f *result.Finding) (file string, _ error) {
	scenario := f.Scenario
	scenario.Description = f.Summary
	data, err := scenario.Marshal()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	file = filepath.Join(savedFolder(test), fmt.Sprintf("%s-%x.yaml", unsafeInName.ReplaceAllString(string(f.Property), "_"), sum[:4]))
	return file, output.WriteFile(file, data)
}

func replaySaved(t TB, j *judge.Judge) {
	t.Helper()
	folder := savedFolder(t.Name())
	if entries, err := os.ReadDir(folder); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return
	}
	files, err := subject.Expand(nil, []string{folder})
	if err != nil {
		fail(t, err)
	}
	for _, file := range files {
		replayFile(t, j, file, goTest(t.Name(), "-settle.cases=0")+"  # replays "+file)
	}
}
