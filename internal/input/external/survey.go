package external

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/internal/input/subject"
)

var (
	// passedOver are folders that hold other projects' manifests, or those of tests.
	passedOver = regexp.MustCompile(`^(\..+|_.*|vendor|node_modules|third_party|testdata|tests?|e2e|hack|bin)$`)
	kindLine   = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
	isTemplate = regexp.MustCompile(`(?m)^\s*\{\{|: \{\{`)
)

// survey lists the kinds in each plain manifest of a project that is not laid out as kubebuilder's are. It parses none, since there may be many.
type survey map[string][]string

func surveyOf(root string) survey {
	v := survey{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be read is not found
		case entry.IsDir() && path != root && passedOver.MatchString(entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)):
			data, _ := bounded.ReadFile(path)
			for _, m := range kindLine.FindAllSubmatch(data, -1) {
				v[path] = append(v[path], string(m[1]))
			}
			if !slices.Contains(v[path], crdKind) && isTemplate.Match(data) || slices.Contains(v[path], crdKind) && strings.Contains(path, "templates") {
				delete(v, path)
			}
		}
		return nil
	})
	return v
}

const crdKind = "CustomResourceDefinition"

// folders returns the kinds in each folder.
func (v survey) folders() map[string][]string {
	kinds := map[string][]string{}
	for file, in := range v {
		kinds[filepath.Dir(file)] = append(kinds[filepath.Dir(file)], in...)
	}
	return kinds
}

// nearestFirst orders paths by their depth.
func nearestFirst(a, b string) int {
	return cmp.Or(strings.Count(a, string(filepath.Separator))-strings.Count(b, string(filepath.Separator)), cmp.Compare(a, b))
}

// crds returns the folder that holds the most CRDs and nothing else, or failing that, the files of the one with the most.
func (v survey) crds() []string {
	folders, best, most := v.folders(), "", 0
	for _, folder := range slices.SortedFunc(maps.Keys(folders), nearestFirst) {
		kinds := folders[folder]
		score := 2 * len(slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return kind != crdKind }))
		if score == 2*len(kinds) {
			score++
		}
		if score > most {
			best, most = folder, score
		}
	}
	if most%2 == 1 {
		return []string{best}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v)), func(file string) bool { return filepath.Dir(file) != best || !slices.Contains(v[file], crdKind) })
}

// installation returns the nearest folder whose manifests run a Deployment with a role for the custom resources.
func (v survey) installation(groups []string) []string {
	folders := v.folders()
	for _, folder := range slices.SortedFunc(maps.Keys(folders), nearestFirst) {
		paths := []string{folder}
		if !isKustomization(folder) {
			if !slices.Contains(folders[folder], "Deployment") {
				continue
			}
			// Folders below it are not part of it.
			if slices.ContainsFunc(slices.Collect(maps.Keys(folders)), func(other string) bool {
				return other != folder && (folder == "." || strings.HasPrefix(other, folder+string(filepath.Separator)))
			}) {
				paths = slices.DeleteFunc(slices.Sorted(maps.Keys(v)), func(file string) bool { return filepath.Dir(file) != folder })
			}
		}
		if files, err := readInstalls(paths); err == nil && subject.RunsOperator(files, groups) {
			return paths
		}
	}
	return nil
}

// samples returns the folder below root with the most files of custom resources.
func (v survey) samples(root string, kinds []string) []string {
	counts := map[string]int{}
	for file, in := range v {
		relative, _ := filepath.Rel(root, file) // the walk began there
		if top, _, inFolder := strings.Cut(relative, string(filepath.Separator)); inFolder && slices.ContainsFunc(in, func(kind string) bool { return slices.Contains(kinds, kind) }) {
			counts[filepath.Join(root, top)]++
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return []string{slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })}
}
