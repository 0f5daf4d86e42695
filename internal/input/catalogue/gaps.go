package catalogue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/internal/base/shape"
	"github.com/settle/settle/scenarios"
)

// ignored lists the fields that each reference operator accepts and never acts on.
var ignored = map[string][]fieldpath.Path{
	"jenkins": pathsUnder("spec.", "backup restore groovyScripts configurationAsCode jenkinsAPISettings seedJobs seedJobAgentImage "+
		"notifications validateSecurityWarnings"),
	"rbg": slices.Concat(pathsUnder("spec.", "podGroupPolicy"), pathsUnder("spec.roles[*].", "restartPolicy leaderWorkerSet engineRuntimes scalingAdapter")),
	"gitops": slices.Concat(pathsUnder("spec.source.", ignoredInSource), pathsUnder("spec.sources[*].", ignoredInSource),
		pathsUnder("spec.ignoreDifferences[*].", "jqPathExpressions managedFieldsManagers"), pathsUnder("operation.sync.", "syncStrategy")),
}

const ignoredInSource = "kustomize directory plugin ref helm.valueFiles helm.fileParameters helm.ignoreMissingValueFiles " +
	"helm.passCredentials helm.skipCrds helm.version"

// feature is something that a real operator does and the reference one does not. Any value at path but the implemented ones asks for it,
// and stands for VALUE in its name.
type feature struct {
	name, path  string
	implemented []string
}

var lacking = map[string][]feature{
	"jenkins": {{"a master that runs as a Deployment", `metadata.annotations["jenkins.io/use-deployment"]`, []string{"false"}}},
	"rbg":     {{"VALUE roles", "spec.roles[*].workload.kind", []string{"StatefulSet", "Deployment"}}},
	"gitops": {
		{"other clusters", "spec.destination.server", []string{"", "https://kubernetes.default.svc"}},
		{"other clusters", "spec.destination.name", []string{"", "in-cluster"}},
		{"syncing local manifests", "operation.sync.manifests[*]", nil},
	},
}

func pathsUnder(prefix, names string) (paths []fieldpath.Path) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, fieldpath.MustParse(prefix+name))
	}
	return paths
}

// Gaps is what a case asks of a reference operator that only the real one does.
type Gaps struct {
	// Ignored are the fields that it sets to no effect.
	Ignored []string
	// Reason, if set, says why a pass would show nothing. With Version set the case cannot even run.
	Reason  string
	Version bool
}

// ImplementsOnly says which resource the operator implements.
func (o Operator) ImplementsOnly() string {
	crds, _ := o.CRDs() // they are embedded
	return fmt.Sprintf("the reference operator %s implements only %s %s", o.Name, o.Kind, crds[0].Spec.Versions[0].Name)
}

// Gaps compares a case with what o implements. A resource that differs from one of samples counts as an edit of it.
func (o Operator) Gaps(c scenarios.Scenario, samples []*unstructured.Unstructured) (gaps Gaps) {
	crds, _ := o.CRDs() // they are embedded
	own, unread := shape.NewCatalog(crds), slices.Clone(ignored[o.Name])
	var edited []fieldpath.Path
	latest, onlyEdits := map[object.ID]map[string]any{}, true
	for _, sample := range samples {
		latest[object.New(sample.Object, 0).ID()] = sample.Object
	}
	for _, step := range c.Steps {
		values := map[string]any{}
		collect := func(path fieldpath.Path, value any) { values[path.String()] = value }
		switch {
		case step.Apply != nil:
			now, kind := object.New(step.Apply.Object, 0), step.Apply.GroupVersionKind()
			if before, seen := latest[now.ID()]; seen {
				edited = append(edited, object.Differences(before, now.Desired())...)
			}
			if latest[now.ID()] = now.Desired(); kind.GroupKind() != own.Custom[0].GroupKind() {
				continue
			} else if !own.IsCustom(kind) {
				return Gaps{Reason: o.ImplementsOnly() + ", and not " + kind.Version, Version: true}
			}
			// Another release's CRD lets more fields through.
			unread = append(unread, own.Of(kind).Fit(now.Desired()).Unknown...)
			fieldpath.Walk(now.Desired(), collect)
		case step.Patch != nil && step.Patch.Kind == o.Kind:
			maps.Copy(values, step.Patch.Set)
			fieldpath.Walk(step.Patch.Merge, collect)
			for text, value := range values {
				if _, isMap := value.(map[string]any); !isMap || step.Patch.Merge == nil {
					edited = append(edited, fieldpath.MustParse(text))
				}
			}
		default:
			onlyEdits = false
		}
		gaps.add(o, values, unread)
	}
	var idle []string
	for _, path := range edited {
		i := slices.IndexFunc(unread, func(p fieldpath.Path) bool { return p.Covers(path) })
		if i < 0 {
			return gaps
		}
		idle = append(idle, unread[i].General().String())
	}
	if slices.Sort(idle); gaps.Reason == "" && onlyEdits && len(idle) > 0 {
		gaps.Reason = fmt.Sprintf("the case changes only %s, which the reference operator %s does not implement", strings.Join(slices.Compact(idle), ", "), o.Name)
	}
	return gaps
}

// add records the gaps among the values that one step sets, by path.
func (g *Gaps) add(o Operator, values map[string]any, unread []fieldpath.Path) {
	for _, text := range slices.Sorted(maps.Keys(values)) {
		path := fieldpath.MustParse(text)
		for _, p := range unread {
			if p.Covers(path) && !slices.Contains(g.Ignored, p.General().String()) {
				g.Ignored = append(g.Ignored, p.General().String())
			}
		}
		for _, f := range lacking[o.Name] {
			if value, isText := values[text].(string); isText && fieldpath.MustParse(f.path).Covers(path) && !slices.Contains(f.implemented, value) {
				g.Reason = fmt.Sprintf("the reference operator %s does not implement %s (%s)", o.Name, strings.Replace(f.name, "VALUE", value, 1), path)
			}
		}
	}
}
