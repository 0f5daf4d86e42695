package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

// standIn makes up for a source that is not provided: one Deployment whose Pods change exactly when
// the meaning of the inline Helm inputs does.
func (r *reconciler) standIn(app *v1alpha1.Application, source v1alpha1.Source) (snapshot, error) {
	helm := cmp.Or(source.Helm, &v1alpha1.Helm{})
	values, err := helmValues(helm)
	if err != nil {
		return snapshot{}, refuse(v1alpha1.ComparisonError, "%s: the Helm values are not a YAML mapping: %v", source.RepoURL, err)
	}
	var env []corev1.EnvVar
	if len(values) > 0 {
		env = append(env, corev1.EnvVar{Name: "HELM_VALUES", Value: string(encode(values))})
	}
	if len(helm.Parameters) > 0 {
		env = append(env, corev1.EnvVar{Name: "HELM_PARAMETERS", Value: r.helmParameters(helm)})
	}
	deployment := standInDeployment(labelValue(cmp.Or(helm.ReleaseName, app.Name)+"-stand-in"), env)
	return snapshot{
		Revision: lastKnownRevision(app.Status, locate(source)),
		Files:    map[string]string{"stand-in.json": string(encode(deployment))},
	}, nil
}

func helmValues(helm *v1alpha1.Helm) (values map[string]any, err error) {
	if helm.ValuesObject != nil {
		if err := json.Unmarshal(helm.ValuesObject.Raw, &values); err != nil || len(values) > 0 {
			return values, err
		}
	}
	err = yaml.Unmarshal([]byte(helm.Values), &values)
	return values, err
}

// helmParameters spells the parameters as flags. The last one of each name wins.
func (r *reconciler) helmParameters(helm *v1alpha1.Helm) string {
	byName := map[string]string{}
	for _, parameter := range helm.Parameters {
		flag := "--set"
		if parameter.ForceString {
			flag = "--set-string"
		}
		byName[parameter.Name] = fmt.Sprintf("%s %q", flag, parameter.Name+"="+parameter.Value)
	}
	flags := slices.Collect(maps.Values(byName))
	if !r.defects[mapOrderedRender] {
		slices.Sort(flags)
	}
	return strings.Join(flags, " ")
}

// lastKnownRevision resolves a location that cannot be read: nothing suggests that it has moved
// since the status recorded it.
func lastKnownRevision(status v1alpha1.ApplicationStatus, wanted location) string {
	var records []v1alpha1.Origin
	if compared := status.Sync.ComparedTo; compared != nil {
		records = append(records, v1alpha1.Origin{
			Source: compared.Source, Sources: compared.Sources,
			Revision: status.Sync.Revision, Revisions: status.Sync.Revisions,
		})
	}
	if state := status.OperationState; state != nil && state.SyncResult != nil {
		records = append(records, state.SyncResult.Origin)
	}
	for _, record := range records {
		revisions := revisionsOf(record)
		for i, source := range sourcesOf(record.Source, record.Sources) {
			if i < len(revisions) && locate(source) == wanted {
				return revisions[i]
			}
		}
	}
	return digest(wanted)
}

func standInDeployment(name string, env []corev1.EnvVar) *appsv1.Deployment {
	podLabels := map[string]string{"app.kubernetes.io/name": name}
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)),
			Selector: &metav1.LabelSelector{MatchLabels: podLabels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: podLabels},
				Spec: corev1.PodSpec{Containers: []corev1.Container{{
					Name:    "stand-in",
					Image:   "busybox:1.37",
					Command: []string{"sleep", "infinity"},
					Env:     env,
					// What restricted Pod security demands.
					SecurityContext: &corev1.SecurityContext{
						RunAsNonRoot:             new(true),
						RunAsUser:                new(int64(65534)),
						AllowPrivilegeEscalation: new(false),
						Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
						SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
					},
				}}},
			},
		},
	}
}
