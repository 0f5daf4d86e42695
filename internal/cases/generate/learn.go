package generate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// learned is what the operator added to a sample's children.
type learned struct {
	// names are by core field, except for "labels" (their keys) and "images".
	names map[string][]any
	// sharedVolumes are in every Pod, so any container may mount them.
	sharedVolumes []any
	// mounts are those of the shared volumes.
	mounts []any
	pods   int
}

// learnedFrom maps a list and a field of its elements to the core field that may reuse the value.
var learnedFrom = map[[2]string]string{
	{"volumes", "name"}:           "Volume.name",
	{"containers", "name"}:        "Container.name",
	{"initContainers", "name"}:    "Container.name",
	{"containers", "image"}:       "images",
	{"env", "name"}:               "EnvVar.name",
	{"volumeMounts", "mountPath"}: "VolumeMount.mountPath",
	{"ports", "name"}:             "ContainerPort.name",
	{"ports", "containerPort"}:    "ContainerPort.containerPort",
	{"ports", "port"}:             "ServicePort.port",
}

// addedByKubernetes matches names that no operator is to blame for.
var addedByKubernetes = regexp.MustCompile(`^(kube-api-access-.*|/var/run/secrets/kubernetes.io/.*|pod-template-.*|` +
	`controller-revision-hash|controller-uid|job-name|kubernetes.io/.*|` +
	`(apps|batch|statefulset|service|endpoints|endpointslice|controller|topology)\.kubernetes.io/.*)$`)

func learn(children []*unstructured.Unstructured, sample []object) learned {
	own := learnNames(anys(sample))
	var decoded, pods []any
	for _, child := range children {
		if child == nil {
			continue
		}
		if o, err := plain(child.Object); err == nil {
			decoded = append(decoded, o)
			if child.GetKind() == "Pod" {
				pods = append(pods, o)
			}
		}
	}
	l := learned{names: learnNames(decoded), pods: len(pods)}
	for key, names := range l.names {
		names = slices.DeleteFunc(names, func(name any) bool {
			return contains(own[key], name) || addedByKubernetes.MatchString(asString(name))
		})
		// The children come in no particular order.
		slices.SortFunc(names, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		l.names[key] = names
	}
	for _, name := range l.names["Volume.name"] {
		lacks := func(pod any) bool { return !contains(namesIn(dig(pod, "spec", "volumes")), name) }
		if len(pods) > 0 && !slices.ContainsFunc(pods, lacks) {
			l.sharedVolumes = append(l.sharedVolumes, name)
		}
	}
	l.mounts = slices.DeleteFunc(elementsOf(valuesOf(elementsOf(valuesOf(valuesOf(pods, "spec"), "containers")), "volumeMounts")),
		func(mount any) bool { return !contains(l.sharedVolumes, nameOf(mount)) })
	return l
}

// volumesToTry returns the volumes with which to reuse a name, where "" is any. A mount path is also tried with the
// operator's own volume, as when a user copies it from a Pod. An operator may refuse the one and mishandle the other.
func (l learned) volumesToTry(key string, name any) []string {
	volumes := []string{""}
	for _, mount := range l.mounts {
		if key == "VolumeMount.mountPath" && dig(mount, "mountPath") == name {
			volumes = append(volumes, asString(nameOf(mount)))
		}
	}
	slices.Sort(volumes)
	return slices.Compact(volumes)
}

func learnNames(objects []any) map[string][]any {
	names := map[string][]any{}
	add := func(key string, v any) {
		if key != "" && v != "" && !contains(names[key], v) {
			names[key] = append(names[key], v)
		}
	}
	for _, o := range objects {
		visit(o, nil, func(v any, at fieldpath.Path) {
			switch last := len(at) - 1; {
			case last < 2 || at[0].Key == "status" || at[1].Key == "managedFields":
			case at[last-1].InList:
				key := learnedFrom[[2]string{at[last-2].Key, at[last].Key}]
				if key == "ContainerPort.name" && dig(valueAt(o, at[:last]), "containerPort") == nil {
					key = "ServicePort.name"
				}
				add(key, v)
			case at[last-1].Key == "labels":
				add("labels", at[last].Key)
			}
		})
	}
	return names
}

// borrow now and then returns the operator's own names for a core field.
func (s *step) borrow(key string) []any {
	chance := 15
	if key == "VolumeMount.mountPath" {
		chance = 30 // mounts are drawn less often than the rest
	}
	names := s.only[key]
	if s.only == nil && len(s.learned.names[key]) > 0 && (s.colliding || dice.Chance(s.t, "operator's name", chance)) {
		names = s.usableNames(key)
	}
	if len(names) == 0 {
		return nil
	}
	s.borrowed = true
	return names
}
