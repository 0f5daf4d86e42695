package campaign

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
)

// ownName matches the names that a campaign gives to findings and to the cases of its corpus. Any other file there is a user's.
var ownName = regexp.MustCompile(`^(?:[\w-]+-[0-9a-f]{8}|[0-9a-f]{12})\.(?:yaml|json)$`)

// checkReportFolder returns an error if writing the reports to dir would replace a file that settle did not write.
func checkReportFolder(dir string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(report.Files)) {
		err = errors.Join(err, output.CheckReplaceable(filepath.Join(dir, name), report.IsReport))
	}
	return err
}

// checkCampaignFolder does the same for all that a campaign writes.
func checkCampaignFolder(dir string) error {
	isHeader := func(start []byte) bool { return bytes.HasPrefix(start, []byte(`{"format":`)) }
	header := filepath.Join(dir, headerFile)
	err := errors.Join(checkReportFolder(dir), output.CheckReplaceable(header, isHeader))
	// The header is written first, so without one the others are not a campaign's.
	if _, missing := os.Stat(header); missing != nil {
		for _, name := range []string{planFile, journalFile} {
			err = errors.Join(err, output.CheckReplaceable(filepath.Join(dir, name), func([]byte) bool { return false }))
		}
	}
	return err
}
