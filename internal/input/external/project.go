package external

import (
	"bytes"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/input/subject"
)

// Where kubebuilder and operator-sdk put things, the usual place first.
var (
	mainPatterns  = []string{".", "cmd", "cmd/*", "cmd/*/*"}
	sampleFolders = []string{"config/samples", "examples", "config/examples", "docs/examples", "samples", "deploy/crds"}
	crdFolders    = []string{"config/crd/bases", "config/crd", "config/crds", "deploy/crds"}
	// partFolders hold the operator's role and Deployment, before config/default puts them together.
	partFolders = []string{"config/rbac", "config/manager"}
)

var operatorName = regexp.MustCompile(`(operator|manager|controller)$`)

const defaultKustomization = "config/default"

// isProject reports whether the working folder is the root of a Go operator.
func isProject() bool {
	return exists("go.mod") && (firstFolder(".", crdFolders) != nil || surveyOf(".").crds() != nil)
}

// findMain returns the operator's main package in the working folder, where others may hold tools.
func findMain() (string, error) {
	var all, managers []string
	for _, pattern := range mainPatterns {
		dirs, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, dir := range dirs {
			p, _ := build.ImportDir(dir, 0) // one with errors may still tell its name
			if !p.IsCommand() {
				continue
			}
			name := strings.TrimSuffix("./"+filepath.ToSlash(dir), "/.")
			if all = append(all, name); slices.ContainsFunc(p.GoFiles, func(file string) bool { return startsManager(filepath.Join(dir, file)) }) {
				managers = append(managers, name)
			}
		}
	}
	named := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !operatorName.MatchString(name) })
	if len(managers) > 1 {
		named = slices.DeleteFunc(named, func(name string) bool { return !slices.Contains(managers, name) })
	}
	switch {
	case len(managers) == 1:
		return managers[0], nil
	case len(named) == 1:
		return named[0], nil
	case len(all) == 1:
		return all[0], nil
	case len(all) == 0:
		return "", fmt.Errorf("there is no main package in %s: name the operator's with --main", strings.Join(mainPatterns, ", "))
	}
	return "", fmt.Errorf("there are several main packages: name the operator's with --main, from %s", strings.Join(all, ", "))
}

func startsManager(file string) bool {
	source, _ := os.ReadFile(file) // the build will name a file that cannot be read
	return bytes.Contains(source, []byte("NewManager(")) || bytes.Contains(source, []byte("manager.New("))
}

// moduleRoot returns the folder with the go.mod that dir belongs to, as a path that starts as dir does.
func moduleRoot(dir string) string {
	for root := dir; ; root = filepath.Join(root, "..") {
		if absolute, err := filepath.Abs(root); exists(filepath.Join(root, "go.mod")) {
			return root
		} else if err != nil || absolute == filepath.Dir(absolute) {
			return dir
		}
	}
}

// completeFromProject fills in the manifests and samples that nobody has named from their usual places below root, or else from wherever they are.
func (s *settings) completeFromProject(root string) {
	if s.foundSamples = len(s.Samples) == 0; s.foundSamples {
		s.Samples = firstFolder(root, sampleFolders)
	}
	named := len(s.CRDs)+len(s.Install) > 0
	if !named {
		s.completeFromKubebuilder(root)
	}
	if len(s.Samples) > 0 && (named || len(s.Install) > 0) {
		return
	}
	v := surveyOf(root)
	if len(s.CRDs)+len(s.Install) == 0 {
		s.CRDs = v.crds()
	}
	files, _ := readInstalls(slices.Concat(s.CRDs, s.Install)) // loading reports what is wrong with them
	crds, _ := subject.CRDsIn(files)
	var groups, kinds []string
	for _, crd := range crds {
		groups, kinds = append(groups, crd.Spec.Group), append(kinds, crd.Spec.Names.Kind)
	}
	if !named && len(s.Install) == 0 {
		s.Install = v.installation(groups)
	}
	if len(s.Samples) == 0 {
		s.Samples = v.samples(root, kinds)
	}
}

func (s *settings) completeFromKubebuilder(root string) {
	whole := filepath.Join(root, defaultKustomization)
	if isKustomization(whole) {
		files, err := renderKustomization(whole)
		if err == nil {
			s.Install, s.CRDs = []string{whole}, missingCRDs(files, firstFolder(root, crdFolders))
			return
		}
		s.notes = append(s.notes, fmt.Sprintf("%v; its parts are used instead", err))
	}
	s.CRDs = firstFolder(root, crdFolders)
	for _, part := range partFolders {
		if _, err := readInstalls([]string{filepath.Join(root, part)}); err == nil {
			s.Install = append(s.Install, filepath.Join(root, part))
		}
	}
}

// missingCRDs returns the files in folders that define what the rendered manifests do not: a kustomization
// is kept by hand, and often lacks the newest kind. One with a name that no server takes was left out for a reason. Loading reports what is wrong with either.
func missingCRDs(manifests []subject.Sample, folders []string) (missing []string) {
	installed, _ := subject.CRDsIn(manifests)
	files, _ := subject.ReadManifests(nil, folders)
	for _, file := range files {
		defined, _ := subject.CRDsIn([]subject.Sample{file})
		if slices.ContainsFunc(defined, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
			return len(validation.IsDNS1123Subdomain(crd.Name)) == 0 && !slices.ContainsFunc(installed, func(other *apiextensionsv1.CustomResourceDefinition) bool { return other.Name == crd.Name })
		}) {
			missing = append(missing, file.File)
		}
	}
	return missing
}

// firstFolder returns a list of the first that exists, or nil.
func firstFolder(root string, folders []string) []string {
	for _, folder := range folders {
		if path := filepath.Join(root, folder); exists(path) {
			return []string{path}
		}
	}
	return nil
}
