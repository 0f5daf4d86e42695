package gitops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

// repository serves the files of sources.
type repository interface {
	// Read returns what source names, for an Application in namespace, or errNotProvided.
	// Any other error is taken to be temporary.
	Read(ctx context.Context, namespace string, source v1alpha1.Source) (snapshot, error)
}

// snapshot is a directory or chart at one revision.
type snapshot struct {
	// Revision changes whenever Files does.
	Revision string
	// Files holds YAML or JSON manifests by file name.
	Files map[string]string
}

// errNotProvided says that a repository does not have a source, which then gets a stand-in.
var errNotProvided = errors.New("source is not provided")

const (
	repoURLAnnotation        = "gitops.settle.test/repoURL"
	pathAnnotation           = "gitops.settle.test/path"
	chartAnnotation          = "gitops.settle.test/chart"
	targetRevisionAnnotation = "gitops.settle.test/targetRevision"

	head = "HEAD"
)

// location is the part of a source that chooses files, in one spelling.
type location struct{ RepoURL, Path, Chart, TargetRevision string }

func locate(source v1alpha1.Source) location {
	l := location{
		RepoURL:        strings.TrimSuffix(strings.TrimRight(source.RepoURL, "/"), ".git"),
		Path:           path.Clean("/" + source.Path),
		Chart:          source.Chart,
		TargetRevision: source.TargetRevision,
	}
	if l.TargetRevision == "" {
		l.TargetRevision = head
	}
	return l
}

// configMaps is the repository that annotated ConfigMaps make up.
type configMaps struct{ reader client.Reader }

func (c configMaps) Read(ctx context.Context, namespace string, source v1alpha1.Source) (snapshot, error) {
	var list corev1.ConfigMapList
	if err := c.reader.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return snapshot{}, fmt.Errorf("listing sources: %w", err)
	}
	slices.SortFunc(list.Items, func(a, b corev1.ConfigMap) int { return strings.Compare(a.Name, b.Name) })

	var exact, anyRevision []corev1.ConfigMap
	for _, configMap := range list.Items {
		repoURL, isSource := configMap.Annotations[repoURLAnnotation]
		revision, pinned := configMap.Annotations[targetRevisionAnnotation]
		if !pinned {
			revision = source.TargetRevision
		}
		served := locate(v1alpha1.Source{
			RepoURL:        repoURL,
			Path:           configMap.Annotations[pathAnnotation],
			Chart:          configMap.Annotations[chartAnnotation],
			TargetRevision: revision,
		})
		switch {
		case !isSource || served != locate(source):
		case pinned:
			exact = append(exact, configMap)
		default:
			anyRevision = append(anyRevision, configMap)
		}
	}
	found := exact
	if len(found) == 0 {
		found = anyRevision
	}
	switch len(found) {
	case 0:
		return snapshot{}, errNotProvided
	case 1:
		files := map[string]string{}
		maps.Copy(files, found[0].Data)
		for name, content := range found[0].BinaryData {
			files[name] = string(content)
		}
		return snapshot{Revision: digest(files), Files: files}, nil
	default:
		return snapshot{}, refuse(v1alpha1.ComparisonError, "ConfigMaps %s and %s both provide %s", found[0].Name, found[1].Name, source.RepoURL)
	}
}
