package podspec

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestDigest(t *testing.T) {
	sha := "@sha256:" + strings.Repeat("a", 64)
	container := func(fields string) string { return "containers: [{" + fields + "}]" }
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"{}", "{dnsPolicy: ClusterFirst, securityContext: {}, containers: [], nodeSelector: {}}", true},
		{"serviceAccount: a", "serviceAccountName: a", true},
		{container("image: a"), container("image: a, imagePullPolicy: Always"), true},
		{container("image: 'r:5000/a:1'"), container("image: 'r:5000/a:1', imagePullPolicy: IfNotPresent"), true},
		{container("image: a" + sha), container("imagePullPolicy: IfNotPresent, image: a" + sha), true},
		{container("resources: {limits: {cpu: 1000m, memory: 1Ki}}"), container("resources: {limits: {cpu: 1, memory: 1024}}"), true},
		{container("resources: {limits: {cpu: '0.5'}}"), container("resources: {limits: {cpu: 500m}}"), true},
		{container("readinessProbe: {httpGet: {}}"), container("readinessProbe: {periodSeconds: 10, httpGet: {path: /}}"), true},
		{"volumes: [{}]", "volumes: [{emptyDir: {}}]", true},
		{"volumes: [{emptyDir: {sizeLimit: 1Mi}}]", "volumes: [{emptyDir: {sizeLimit: 1048576}}]", true},
		{"volumes: [{projected: {}}]", "volumes: [{projected: {defaultMode: 420, sources: []}}]", true},
		{container("image: a"), container("image: a, imagePullPolicy: IfNotPresent"), false},
		{container("resources: {limits: {memory: 1Ki}}"), container("resources: {limits: {memory: 1k}}"), false},
		{container("env: [{name: A}, {name: B}]"), container("env: [{name: B}, {name: A}]"), false},
		{"{}", "enableServiceLinks: true", false},
	} {
		var a, b corev1.PodTemplateSpec
		if err := yaml.UnmarshalStrict([]byte(c.a), &a.Spec); err != nil {
			t.Fatal(err)
		}
		if err := yaml.UnmarshalStrict([]byte(c.b), &b.Spec); err != nil {
			t.Fatal(err)
		}
		if same := Digest(a) == Digest(b); same != c.same {
			t.Errorf("%s and %s: same digest is %v, want %v", c.a, c.b, same, c.same)
		}
	}
}

func TestDigestLeavesItsArgumentAlone(t *testing.T) {
	template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: "a"}}}}
	Digest(template)
	if policy := template.Spec.Containers[0].ImagePullPolicy; policy != "" {
		t.Errorf("pull policy became %q", policy)
	}
}
