package gitops

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const waveAnnotation = "argocd.argoproj.io/sync-wave"

// rendering is what the sources of an Application ask for.
type rendering struct {
	origin v1alpha1.Origin
	// resources is in the order of applying.
	resources []resource
	// standIns holds the repoURL of each source that is not provided.
	standIns []string
}

func (r *reconciler) render(ctx context.Context, sources repository, app *v1alpha1.Application) (rendering, error) {
	var out rendering
	var revisions []string
	for _, source := range sourcesOf(app.Spec.Source, app.Spec.Sources) {
		read, err := sources.Read(ctx, app.Namespace, source)
		if errors.Is(err, errNotProvided) {
			out.standIns = append(out.standIns, source.RepoURL)
			read, err = r.standIn(app, source)
		}
		if err != nil {
			return rendering{}, err
		}
		revisions = append(revisions, read.Revision)
		for _, file := range slices.Sorted(maps.Keys(read.Files)) {
			resources, err := parseFile(app, read.Files[file])
			if err != nil {
				return rendering{}, refuse(v1alpha1.ComparisonError, "%s: %s: %v", source.RepoURL, file, err)
			}
			for _, res := range resources {
				// The last mention of a resource wins.
				out.resources = append(slices.DeleteFunc(out.resources, res.is), res)
			}
		}
	}
	slices.SortFunc(out.resources, applyOrder)
	if len(app.Spec.Sources) > 0 {
		out.origin = v1alpha1.Origin{Sources: app.Spec.Sources, Revisions: revisions}
	} else {
		out.origin = v1alpha1.Origin{Source: app.Spec.Source, Revision: strings.Join(revisions, "")}
	}
	return out, nil
}

func parseFile(app *v1alpha1.Application, content string) ([]resource, error) {
	var resources []resource
	reader := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(content)))
	for number := 1; ; number++ {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return resources, nil
		}
		var res *resource
		if err == nil {
			res, err = parseManifest(app, document)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		if res != nil {
			resources = append(resources, *res)
		}
	}
}

// parseManifest returns nil for an empty document.
func parseManifest(app *v1alpha1.Application, document []byte) (*resource, error) {
	manifest := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(document, &manifest.Object); err != nil || len(manifest.Object) == 0 {
		return nil, err
	}
	at := rank(manifest.GroupVersionKind())
	if at < 0 {
		return nil, fmt.Errorf("kind %q of %q is not supported", manifest.GetKind(), manifest.GetAPIVersion())
	}
	k := kinds[at]
	parsed := k.empty()
	if err := json.Unmarshal(encode(manifest.Object), parsed); err != nil {
		return nil, err
	}
	// Neither a bad name nor a bad namespace fits in a request, so the server cannot judge them.
	if name := parsed.GetName(); name == "" || len(rest.IsValidPathSegmentName(name)) > 0 {
		return nil, fmt.Errorf("%q is not a valid metadata.name", name)
	}
	manifest.SetNamespace(cmp.Or(parsed.GetNamespace(), app.Spec.Destination.Namespace, app.Namespace))
	if len(validation.IsDNS1123Label(manifest.GetNamespace())) > 0 {
		return nil, fmt.Errorf("%q is not a valid metadata.namespace", manifest.GetNamespace())
	}
	wave, err := strconv.ParseInt(cmp.Or(parsed.GetAnnotations()[waveAnnotation], "0"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("annotation %s: %w", waveAnnotation, err)
	}
	manifest.SetLabels(labels.Merge(parsed.GetLabels(), labels.Set{instanceLabel: labelValue(app.Name)}))
	manifest.SetAnnotations(labels.Merge(parsed.GetAnnotations(), labels.Set{
		trackingAnnotation: k.trackingID(client.ObjectKeyFromObject(app), manifest),
	}))
	dropBookkeeping(manifest)
	return &resource{kind: k, ref: k.ref(manifest), wave: wave, manifest: manifest}, nil
}

// dropBookkeeping removes what records the state of an object and asks for nothing.
func dropBookkeeping(obj *unstructured.Unstructured) {
	delete(obj.Object, "status")
	obj.SetUID("")
	obj.SetResourceVersion("")
	obj.SetGeneration(0)
	obj.SetCreationTimestamp(metav1.Time{})
	obj.SetManagedFields(nil)
	unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", lastAppliedAnnotation)
}

// sourcesOf gives either form of a source as a list.
func sourcesOf(single *v1alpha1.Source, list []v1alpha1.Source) []v1alpha1.Source {
	if len(list) == 0 && single != nil {
		return []v1alpha1.Source{*single}
	}
	return list
}

func revisionsOf(origin v1alpha1.Origin) []string {
	if len(origin.Revisions) == 0 && origin.Revision != "" {
		return []string{origin.Revision}
	}
	return origin.Revisions
}

// labelValue shortens a name to fit a label, keeping different names apart.
func labelValue(name string) string {
	if len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return strings.TrimRight(strings.ToValidUTF8(name[:54], ""), "-.") + "-" + digest(name)[:8]
}

// digest has the length of a Git commit ID.
func digest(values ...any) string {
	sum := sha256.Sum256(encode(values))
	return hex.EncodeToString(sum[:20])
}

// encode is for API types and for values decoded from JSON, which always have an encoding.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
