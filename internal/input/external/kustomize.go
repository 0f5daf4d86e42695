package external

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
)

// readInstalls reads manifests, and renders each folder that is a kustomization.
func readInstalls(paths []string) (files []subject.Sample, _ error) {
	for _, path := range paths {
		read := func() ([]subject.Sample, error) { return subject.ReadManifests(nil, []string{path}) }
		if isKustomization(path) {
			read = func() ([]subject.Sample, error) { return renderKustomization(path) }
		}
		more, err := read()
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}

func isKustomization(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool { return exists(filepath.Join(dir, name)) })
}

// rendered keeps kustomize from repeating its work, and the warnings that it prints itself.
var rendered sync.Map

func renderKustomization(dir string) ([]subject.Sample, error) {
	absolute, _ := filepath.Abs(dir) // without it, the key is only less specific
	once, _ := rendered.LoadOrStore([2]string{absolute, dir}, sync.OnceValues(func() ([]subject.Sample, error) { return kustomize(dir) }))
	return once.(func() ([]subject.Sample, error))()
}

func kustomize(dir string) ([]subject.Sample, error) {
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, fmt.Errorf("kustomize cannot render %s: %w", dir, err)
	}
	data, err := resources.AsYaml()
	if err != nil {
		return nil, fmt.Errorf("kustomize cannot render %s: %w", dir, err)
	}
	objects, err := scenarios.Manifests(dir+", as rendered", data)
	return []subject.Sample{{File: dir, Objects: objects}}, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
