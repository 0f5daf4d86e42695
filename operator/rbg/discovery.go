package rbg

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

const (
	discoveryVolume = "rbg-cluster-config"
	discoveryPath   = "/etc/rbg"
)

// mountSettings say where containers find the discovery file.
type mountSettings interface{ mount() corev1.VolumeMount }

type discoveryMount struct {
	Path     string
	Writable bool
}

func (m discoveryMount) mount() corev1.VolumeMount {
	return corev1.VolumeMount{Name: discoveryVolume, MountPath: m.Path, ReadOnly: !m.Writable}
}

type previousDiscoveryMount struct{ Path string }

func (m previousDiscoveryMount) mount() corev1.VolumeMount {
	return discoveryMount{Path: m.Path}.mount()
}

func validateDiscoveryMount(spec *corev1.PodSpec) error {
	if slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == discoveryVolume }) {
		return fmt.Errorf("the volume name %s is reserved", discoveryVolume)
	}
	for _, c := range spec.Containers {
		mounted := slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool {
			return m.MountPath == discoveryPath && m.Name != discoveryVolume
		})
		device := slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool {
			return d.DevicePath == discoveryPath || d.Name == discoveryVolume
		})
		if mounted || device {
			return fmt.Errorf("container %s: %s is reserved for mounting the volume %s", c.Name, discoveryPath, discoveryVolume)
		}
	}
	return nil
}

type discoveryFile struct {
	Group struct {
		Name  string   `json:"name"`
		Roles []string `json:"roles"`
	} `json:"group"`
	Roles map[string]discoveredRole `json:"roles"`
}

type discoveredRole struct {
	Size      int32            `json:"size"`
	Addresses []string         `json:"addresses,omitempty"`
	Ports     map[string]int32 `json:"ports,omitempty"`
}

func (p *pass) discoveryFile() ([]byte, error) {
	file := discoveryFile{Roles: map[string]discoveredRole{}}
	for _, role := range p.group.Spec.Roles {
		entry := discoveredRole{Size: replicasOf(&role), Ports: map[string]int32{}}
		for _, port := range role.ServicePorts {
			if port.Name == "" {
				port.Name = fmt.Sprintf("port%d", port.Port)
			}
			entry.Ports[port.Name] = port.Port
		}
		if role.Workload.Kind == kindStatefulSet {
			for i := range entry.Size {
				entry.Addresses = append(entry.Addresses, fmt.Sprintf("%s-%d.%s", p.workloadName(&role), i, p.serviceName(&role)))
			}
		}
		file.Roles[role.Name] = entry
	}
	file.Group.Name, file.Group.Roles = p.group.Name, slices.Sorted(maps.Keys(file.Roles))
	return yaml.Marshal(file)
}

func (p *pass) syncDiscovery(ctx context.Context, role *v1alpha1.Role) error {
	file, err := p.discoveryFile()
	if err != nil {
		return err
	}
	config := &corev1.ConfigMap{}
	if err := p.load(ctx, p.workloadName(role), config); err != nil {
		return err
	}
	loaded := config.DeepCopy()
	config.Data = map[string]string{"config.yaml": string(file)}
	return p.save(ctx, loaded, config)
}

func (p *pass) syncService(ctx context.Context, role *v1alpha1.Role) error {
	service := &corev1.Service{}
	if err := p.load(ctx, p.serviceName(role), service); err != nil {
		return err
	}
	loaded, ours := service.DeepCopy(), p.roleLabels(role)
	service.Labels = labels.Merge(service.Labels, ours)
	service.Spec.Type = corev1.ServiceTypeClusterIP
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.PublishNotReadyAddresses = true
	service.Spec.Selector = map[string]string{nameLabel: ours[nameLabel], roleLabel: role.Name}
	return p.save(ctx, loaded, service)
}
