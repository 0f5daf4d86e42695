package campaign

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
)

// Merge reports on the campaigns in and below dirs as one. If out is set, it
// writes the reports there, with the findings' scenarios and the joint corpus.
func Merge(dirs []string, out, knownFile string) (*report.Outcome, error) {
	known, err := readKnown(knownFile)
	if err != nil {
		return nil, err
	}
	if out != "" {
		if err := checkReportFolder(out); err != nil {
			return nil, err
		}
	}
	var folders []*folder
	for _, dir := range dirs {
		found, err := foldersIn(dir)
		if err != nil {
			return nil, err
		}
		folders = append(folders, found...)
	}
	outcome, err := publish(folders, known, out, true)
	if err != nil || out == "" {
		return outcome, err
	}
	for _, f := range folders {
		entries, _ := os.ReadDir(filepath.Join(f.dir, corpusFile(f.Name, ""))) // there may be none
		for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) != ".yaml" }) {
			to := filepath.Join(out, corpusFile(f.Name, entry.Name()))
			if _, err := os.Lstat(to); err == nil && !ownName.MatchString(entry.Name()) {
				continue
			}
			data, err := os.ReadFile(filepath.Join(f.dir, corpusFile(f.Name, entry.Name())))
			if err == nil {
				err = output.WriteFile(to, data)
			}
			if err != nil {
				return outcome, err
			}
		}
	}
	return outcome, nil
}

func foldersIn(root string) (folders []*folder, err error) {
	// The separator follows a link to a folder.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != headerFile {
			return err
		}
		f, err := loadFolder(filepath.Dir(path))
		folders = append(folders, f)
		return err
	})
	if err == nil && len(folders) == 0 {
		err = fmt.Errorf("%s holds no campaign: there is no %s in or below it", root, headerFile)
	}
	return folders, err
}
