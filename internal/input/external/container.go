package external

import (
	"maps"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/sim"
)

const namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// argumentsOf returns what the operator's container passes to its program. A shell's script is of no use.
func argumentsOf(d *appsv1.Deployment, env []string) (args []string) {
	c := mainContainer(d)
	if len(c.Command) > 0 && slices.Contains([]string{"sh", "bash"}, path.Base(c.Command[0])) {
		return nil
	}
	values := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	for _, arg := range slices.Concat(c.Command[min(1, len(c.Command)):], c.Args) {
		args = append(args, expandVariables(arg, values))
	}
	return args
}

// mountVolumes gives m the files that the operator's container has.
func mountVolumes(m *sim.Main, d *appsv1.Deployment, installed []*unstructured.Unstructured) {
	m.Files = map[string]string{namespaceFile: d.Namespace}
	for _, mount := range mainContainer(d).VolumeMounts {
		i := slices.IndexFunc(d.Spec.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if i < 0 {
			continue
		}
		volume, folder := d.Spec.Template.Spec.Volumes[i], path.Clean(mount.MountPath)
		files := filesOf(volume, d, installed)
		if content, isFile := files[mount.SubPath]; isFile {
			m.Files[folder] = content
			continue
		}
		m.Files[folder+"/"] = ""
		for name, content := range files {
			m.Files[folder+"/"+name] = content
		}
		// A Secret that the manifests leave empty is filled in later, nearly always with a certificate.
		if volume.Secret != nil && len(files) == 0 {
			m.Certificates = append(m.Certificates, folder)
		}
	}
}

func filesOf(v corev1.Volume, d *appsv1.Deployment, installed []*unstructured.Unstructured) map[string]string {
	var data map[string]string
	var items []corev1.KeyToPath
	switch {
	case v.ConfigMap != nil:
		data, items = dataOf(installed, "ConfigMap", d.Namespace, v.ConfigMap.Name), v.ConfigMap.Items
	case v.Secret != nil:
		data, items = dataOf(installed, "Secret", d.Namespace, v.Secret.SecretName), v.Secret.Items
		maps.DeleteFunc(data, func(_, value string) bool { return value == "" })
	case v.DownwardAPI != nil:
		data = podFields(d)
		for _, item := range v.DownwardAPI.Items {
			if item.FieldRef != nil {
				items = append(items, corev1.KeyToPath{Key: item.FieldRef.FieldPath, Path: item.Path})
			}
		}
	}
	if len(items) == 0 && v.DownwardAPI == nil {
		return data
	}
	files := map[string]string{}
	for _, item := range items {
		if content, exists := data[item.Key]; exists {
			files[item.Path] = content
		}
	}
	return files
}
