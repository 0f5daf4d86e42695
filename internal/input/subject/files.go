package subject

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/scenarios"
)

func (s *Subject) readFiles() error {
	samples := SampleReader{FS: s.FS, Options: scenarios.ImportOptions{CRDs: s.CRDs}}
	if err := samples.Read(s.Samples); err != nil {
		return err
	}
	s.Starts, _ = s.StartsOf(samples.Cases)
	s.Skipped = append(s.Skipped, samples.Notes...)
	installs, err := ReadManifests(s.FS, s.Install)
	if err == nil {
		_, err = s.AddInstallation(installs)
	}
	return err
}

// KeepStdin replaces "-" among names by a file that holds what stdin gives, so
// that workers and a later replay can read it too.
func KeepStdin(names []string, stdin io.Reader) ([]string, error) {
	at := slices.Index(names, "-")
	if at < 0 {
		return names, nil
	}
	data, err := bounded.Read("standard input", stdin)
	if err != nil {
		return nil, err
	}
	if objects, err := scenarios.Manifests("standard input", data); err != nil || len(objects) == 0 {
		return nil, cmp.Or(err, errors.New("standard input holds no manifest"))
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(data)
	file := filepath.Join(cache, "settle", fmt.Sprintf("install-%x.yaml", sum[:8]))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	if kept, _ := os.ReadFile(file); !bytes.Equal(kept, data) { // another command may be reading it
		err = os.WriteFile(file, data, 0o600)
	}
	return slices.Concat(names[:at], []string{file}, names[at+1:]), err
}

// ReadManifests reads files, and the YAML and JSON files in folders, from files or, if that is nil, from disk.
func ReadManifests(files fs.FS, names []string) ([]Sample, error) {
	found, err := Expand(files, names)
	if err != nil {
		return nil, err
	}
	var all []Sample
	for _, name := range found {
		data, err := readFile(files, name)
		if err != nil {
			return nil, err
		}
		objects, err := scenarios.Manifests(name, data)
		if err != nil {
			return nil, err
		}
		all = append(all, Sample{File: name, Objects: objects})
	}
	return all, nil
}

func readFile(files fs.FS, name string) ([]byte, error) {
	if files != nil {
		return fs.ReadFile(files, name)
	}
	return bounded.ReadFile(name)
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// notManifest matches the files that only look like manifests: a kustomization, the "._" twins
// that macOS adds to archives, and the "..data" folders of a mounted ConfigMap.
var notManifest = regexp.MustCompile(`^(?:kustomization\.|\._|\.\.)`)

// Expand replaces each folder by the YAML and JSON files in and below it, and those with one of the further extensions.
func Expand(files fs.FS, names []string, extensions ...string) ([]string, error) {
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
			switch {
			case err != nil:
				return err
			case name != root && notManifest.MatchString(entry.Name()):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir() && (name == root || isManifestName(name) || slices.Contains(extensions, path.Ext(name))):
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
