package subject

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/scenarios"
)

func (s *Subject) readFiles() error {
	samples, err := ReadManifests(s.FS, s.Samples)
	if err != nil {
		return err
	}
	for _, sample := range samples {
		if slices.ContainsFunc(sample.Objects, func(o *unstructured.Unstructured) bool { return s.IsCustom(o.GroupVersionKind().GroupKind()) }) {
			s.Starts = append(s.Starts, sample)
		} else {
			s.Skipped = append(s.Skipped, sample.File+" is skipped: it holds no custom resource of a known kind")
		}
	}
	installs, err := ReadManifests(s.FS, s.Install)
	for _, file := range installs {
		s.Installed = append(s.Installed, file.Objects...)
	}
	return err
}

// ReadManifests reads files, and the YAML and JSON files in folders, from files or, if that is nil, from disk.
func ReadManifests(files fs.FS, names []string) ([]Sample, error) {
	read := os.ReadFile
	if files != nil {
		read = func(name string) ([]byte, error) { return fs.ReadFile(files, name) }
	}
	found, err := Expand(files, names)
	if err != nil {
		return nil, err
	}
	var all []Sample
	for _, name := range found {
		data, err := read(name)
		if err != nil {
			return nil, err
		}
		objects, err := scenarios.Manifests(name, data)
		if err != nil {
			return nil, err
		}
		all = append(all, Sample{name, objects})
	}
	return all, nil
}

// Expand replaces each folder by the YAML and JSON files in and below it. A
// kustomization is no manifest, so it is left out.
func Expand(files fs.FS, names []string) ([]string, error) {
	walk := filepath.WalkDir
	if files != nil {
		walk = func(root string, visit fs.WalkDirFunc) error { return fs.WalkDir(files, root, visit) }
	}
	var found []string
	for _, root := range names {
		before := len(found)
		if info, err := os.Stat(root); files == nil && err == nil && info.IsDir() {
			root += string(filepath.Separator) // follows a link to a folder
		}
		err := walk(root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if name == root || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) && !strings.HasPrefix(entry.Name(), "kustomization.") {
				found = append(found, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(found) == before {
			return nil, fmt.Errorf("%s holds no .yaml, .yml or .json file", root)
		}
	}
	return found, nil
}
