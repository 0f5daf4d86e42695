package rbg

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/internal/podspec"
	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

func passOver(t *testing.T, roles string, defects defect.Set) *pass {
	t.Helper()
	group := &v1alpha1.RoleBasedGroup{}
	group.Name = "demo"
	if err := yaml.UnmarshalStrict([]byte(roles), &group.Spec.Roles); err != nil {
		t.Fatal(err)
	}
	return &pass{group: group, reconciler: &reconciler{defects: defects, settings: discoveryMount{Path: discoveryPath}}}
}

// stored returns a role's template as built, and its StatefulSet as the server would keep it.
func stored(t *testing.T, container string, defects defect.Set) (*pass, corev1.PodTemplateSpec, *appsv1.StatefulSet) {
	t.Helper()
	p := passOver(t, "[{name: a, template: {spec: {containers: [{name: a, "+container+"}]}}}]", defects)
	built := p.template(&p.group.Spec.Roles[0])
	set := &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Template: *built.DeepCopy()}}
	podspec.Default(&set.Spec.Template.Spec)
	return p, built, set
}

func TestProbeWithoutDefaultsCountsAsChangedOnlyWithTheDefect(t *testing.T) {
	const partial = "readinessProbe: {tcpSocket: {port: 1}}"
	const spelled = "readinessProbe: {tcpSocket: {port: 1}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}"
	upstream, _ := defect.Select(Defects(), defect.Upstream)
	for _, c := range []struct {
		container string
		defects   defect.Set
		want      bool
	}{{partial, nil, false}, {partial, upstream, true}, {spelled, upstream, false}} {
		p, built, set := stored(t, c.container, c.defects)
		if got := p.drifted(view(set), built); got != c.want {
			t.Errorf("%s with %d defects: changed is %v", c.container, len(c.defects), got)
		}
	}
}

func TestForeignAnnotationIsNoDriftButAnImageIs(t *testing.T) {
	p, built, set := stored(t, "image: 'a:1'", nil)
	set.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "now"}
	if p.drifted(view(set), built) {
		t.Error("a foreign annotation counts as drift")
	}
	set.Spec.Template.Spec.Containers[0].Image = "a:2"
	if !p.drifted(view(set), built) {
		t.Error("an edited image does not count as drift")
	}
}

func TestFaultyFilterDropsSecurityContextAndKeepsImage(t *testing.T) {
	_, _, before := stored(t, "image: 'a:1'", nil)
	for container, want := range map[string]bool{"image: 'a:2'": true, "image: 'a:1', securityContext: {runAsUser: 0}": false} {
		_, _, after := stored(t, container, nil)
		after.Generation++
		if got := looksDifferent(event.UpdateEvent{ObjectOld: before, ObjectNew: after}); got != want {
			t.Errorf("%s: passes is %v", container, got)
		}
	}
}

func TestAdvance(t *testing.T) {
	// By ordinal: o is old and n is new; capitals are ready.
	for _, c := range []struct {
		pods                string
		budget, floor, want int32
		finished            bool
	}{
		{"OOO", 1, 0, 2, false}, {"OOn", 1, 0, 2, false}, {"OON", 1, 0, 1, false}, {"OOO", 2, 0, 1, false},
		{"NNN", 1, 0, 0, true}, {"ONN", 1, 1, 1, true}, {"oOO", 1, 0, 0, false}, {"ooo", 1, 2, 2, false}, {"", 1, 0, 0, true},
	} {
		var pods []podState
		for _, pod := range c.pods {
			pods = append(pods, podState{updated: pod == 'n' || pod == 'N', ready: pod < 'a'})
		}
		if got, finished := advance(pods, c.budget, c.floor); got != c.want || finished != c.finished {
			t.Errorf("%+v: got %d, %v", c, got, finished)
		}
	}
}

func TestSizeYieldsToAnAutoscaler(t *testing.T) {
	p := passOver(t, "[{name: a, replicas: 2}]", nil)
	for _, c := range []struct {
		live           int32
		applied, surge string
		want           size
	}{
		{0, "", "", size{2, 0}}, {5, "2", "", size{5, 0}}, {5, "1", "", size{2, 0}},
		{3, "2", "2+1", size{2, 1}}, {5, "2", "2+1", size{5, 0}},
	} {
		set := &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: ptr.To(c.live)}}
		set.Annotations = map[string]string{sizeAnnotation: c.applied, surgeAnnotation: c.surge}
		if got := p.size(&p.group.Spec.Roles[0], view(set)); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestValidate(t *testing.T) {
	for roles, want := range map[string]string{
		"[{name: a, dependencies: [c]}, {name: c}, {name: b}]":                   "b c a",
		"[{name: a, dependencies: [b]}, {name: b, dependencies: [a]}]":           "cycle",
		"[{name: a, dependencies: [x]}]":                                         "not a role",
		"[{name: a, rolloutStrategy: {rollingUpdate: {maxUnavailable: '0%'}}}]":  "both be zero",
		"[{name: a, template: {spec: {volumes: [{name: rbg-cluster-config}]}}}]": "reserved",
	} {
		ordered, err := validate(passOver(t, roles, nil).group.Spec.Roles)
		var got []string
		for _, role := range ordered {
			got = append(got, role.Name)
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if !strings.Contains(strings.Join(got, " "), want) {
			t.Errorf("%s: got %q, want %q", roles, got, want)
		}
	}
}

func TestFitKeepsNamesValidAndApart(t *testing.T) {
	var seen []string
	long := strings.Repeat("a", 63)
	for _, name := range []string{"a-b", "a.b", long + "-x", long + "-y"} {
		got := fit(name, maxWorkloadName)
		if len(validation.IsDNS1123Label(got+"-0123456789")) > 0 || slices.Contains(seen, got) {
			t.Errorf("%s became %s", name, got)
		}
		seen = append(seen, got)
	}
}

func TestBuildsDifferOnlyWithTheDefect(t *testing.T) {
	for _, on := range []bool{false, true} {
		p, current, _ := stored(t, "image: a", defect.Set{buildDigest: on})
		p.settings = previousDiscoveryMount{Path: discoveryPath}
		if differs := p.digest(current) != p.digest(p.template(&p.group.Spec.Roles[0])); differs != on {
			t.Errorf("defect %v: templates differ is %v", on, differs)
		}
	}
}
