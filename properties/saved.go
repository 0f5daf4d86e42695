package properties

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/result"
)

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// savedFolder is where a test's shrunk failures are kept.
func savedFolder(test string) string {
	return filepath.Join("testdata", "settle", unsafeInName.ReplaceAllString(test, "_"))
}

// save names the file after the finding's ID. A file of that name is an earlier case of the same bug, and stays.
func save(test, id string, f *result.Finding) (file string, _ error) {
	scenario := f.Scenario
	scenario.Description = f.Summary
	data, err := scenario.Marshal()
	if err != nil {
		return "", err
	}
	file = filepath.Join(savedFolder(test), id+".yaml")
	for n := 2; ; n++ {
		if _, err := os.Lstat(file); err != nil {
			return file, output.WriteFile(file, data)
		}
		file = filepath.Join(savedFolder(test), fmt.Sprintf("%s.%d.yaml", id, n))
	}
}

// replaySaved passes over the findings that are listed as known.
func replaySaved(t TB, j *judge.Judge, searchFollows bool) {
	t.Helper()
	folder := savedFolder(t.Name())
	if entries, err := os.ReadDir(folder); errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return
	}
	files, err := subject.Expand(nil, []string{folder})
	if err != nil {
		fail(t, err)
	}
	known, err := campaign.KnownIDs(*knownFlag)
	if err != nil {
		fail(t, err)
	}
	for _, file := range files {
		if id, _, _ := strings.Cut(filepath.Base(file), "."); !known[id] {
			replayFile(t, j, file, goTest(t.Name(), "-settle.cases=0")+"  # replays "+file, searchFollows)
		}
	}
}
