package jenkins

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/operator/defect"
	"github.com/settle/settle/operator/internal/podspec"
	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

func passOver(t *testing.T, master string, defects defect.Set) *pass {
	t.Helper()
	jenkins := &v1alpha2.Jenkins{ObjectMeta: metav1.ObjectMeta{Name: "demo"}}
	if err := yaml.UnmarshalStrict([]byte(master), &jenkins.Spec.Master); err != nil {
		t.Fatal(err)
	}
	return (&reconciler{defects: defects}).begin(jenkins)
}

func inMaster(fields string) string { return "containers: [{name: jenkins-master, " + fields + "}]" }

func TestDefaultsSettle(t *testing.T) {
	once := passOver(t, "{}", nil).spec
	if twice := withDefaults(once); !equality.Semantic.DeepEqual(once, twice) {
		t.Errorf("a second round of defaults changed %+v to %+v", once, twice)
	}
}

func TestCollisionsAreRefused(t *testing.T) {
	for master, want := range map[string]string{
		"volumes: [{name: jenkins-home}]":                                        "is taken",
		"containers: [{name: other}]":                                            "must be jenkins-master",
		inMaster("volumeMounts: [{name: scripts, mountPath: /var/lib/jenkins}]"): "reserved",
		inMaster("volumeMounts: [{name: nothing, mountPath: /a}]"):               "no volume",
		inMaster("env: [{name: JENKINS_HOME, value: /var/jenkins/scripts}]"):     "JENKINS_HOME",
		inMaster("env: [{name: JAVA_OPTS, value: -Xmx1g}]"):                      "JAVA_OPTS",
		inMaster("ports: [{name: http, containerPort: 80}]"):                     "reserved",
	} {
		if cause, _ := refusalCause(passOver(t, master, nil).validate()); !strings.Contains(cause, want) {
			t.Errorf("%s: got %q, want %q", master, cause, want)
		}
	}
}

func TestHomeMountRepeatsOnlyWithTheDefect(t *testing.T) {
	for on, want := range map[bool]int{false: 4, true: 5} {
		p := passOver(t, inMaster("volumeMounts: [{name: jenkins-home, mountPath: /var/lib/jenkins}]"), defect.Set{homeMount: on})
		if err := p.validate(); err != nil {
			t.Fatal(err)
		}
		if mounts := p.buildPod().Spec.Containers[0].VolumeMounts; len(mounts) != want {
			t.Errorf("defect %v: mounts are %v", on, mounts)
		}
	}
}

func TestUpstreamComparisonAgainstAdmission(t *testing.T) {
	upstream, _ := defect.Select(Defects(), defect.Upstream)
	plain := func(*corev1.PodSpec) {}
	alwaysPull := func(s *corev1.PodSpec) { s.Containers[0].ImagePullPolicy = corev1.PullAlways }
	defaultClass := func(s *corev1.PodSpec) { s.PriorityClassName = "standard" }
	for _, c := range []struct {
		master   string
		admit    func(*corev1.PodSpec)
		restarts bool
	}{
		{"{}", plain, false},
		{inMaster("imagePullPolicy: IfNotPresent"), plain, false},
		{inMaster("imagePullPolicy: IfNotPresent"), alwaysPull, true},
		{inMaster("imagePullPolicy: Always"), alwaysPull, false},
		{"{}", defaultClass, true},
		{"priorityClassName: standard", defaultClass, false},
		{inMaster("readinessProbe: {httpGet: {port: http}}"), plain, true},
	} {
		p := passOver(t, c.master, upstream)
		wanted := p.buildPod()
		pod := wanted.DeepCopy()
		podspec.Default(&pod.Spec)
		c.admit(&pod.Spec)
		if reasons := p.naiveDifferences(pod, wanted); (len(reasons) > 0) != c.restarts {
			t.Errorf("%s: reasons are %q", c.master, reasons)
		}
		if reasons := passOver(t, c.master, nil).naiveDifferences(pod, wanted); len(reasons) > 0 {
			t.Errorf("%s: without defects, reasons are %q", c.master, reasons)
		}
	}
}

func TestDigestsMoveOnlyOnEffectiveEdits(t *testing.T) {
	base := passOver(t, "{}", nil).buildPod().Annotations
	for master, want := range map[string]bool{
		"{tolerations: [], labels: {app: overridden}}":         false,
		inMaster("ports: [{name: http, containerPort: 8080}]"): false,
		"tolerations: [{operator: Exists}]":                    true,
		"labels: {team: a}":                                    true,
		"plugins: [{name: a, version: '1'}]":                   true,
	} {
		if moved := !equality.Semantic.DeepEqual(base, passOver(t, master, nil).buildPod().Annotations); moved != want {
			t.Errorf("%s: moved is %v", master, moved)
		}
	}
}

func TestUserMetadataGoesAndForeignMetadataStays(t *testing.T) {
	child := metav1.ObjectMeta{Labels: map[string]string{"foreign": "x"}}
	setUserMetadata(&child, map[string]string{"a": "1"}, map[string]string{"b": "2"})
	if child.Labels["a"] != "1" || child.Annotations["b"] != "2" {
		t.Fatalf("got %v and %v", child.Labels, child.Annotations)
	}
	setUserMetadata(&child, nil, nil)
	if len(child.Labels) != 1 || child.Labels["foreign"] != "x" || len(child.Annotations) > 0 {
		t.Errorf("got %v and %v", child.Labels, child.Annotations)
	}
}
