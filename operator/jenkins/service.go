package jenkins

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

func (p *pass) syncServices(ctx context.Context) error {
	httpErr := p.syncService(ctx, p.name("http"), p.spec.Service, httpPort)
	if _, refused := refusalCause(httpErr); httpErr != nil && !refused {
		return httpErr
	}
	// The second may be about to give up the node port that the first was refused.
	if err := p.syncService(ctx, p.name("slave"), p.spec.SlaveService, agentPort); err != nil {
		return err
	}
	return httpErr
}

func (p *pass) syncService(ctx context.Context, name string, wanted v1alpha2.Service, target int32) error {
	service := &corev1.Service{}
	return p.ensure(ctx, name, service, func() {
		setUserMetadata(&service.ObjectMeta, wanted.Labels, wanted.Annotations)
		spec := &service.Spec
		port := corev1.ServicePort{Protocol: corev1.ProtocolTCP, Port: wanted.Port, TargetPort: intstr.FromInt32(target)}
		if wanted.Type != corev1.ServiceTypeClusterIP {
			port.NodePort = wanted.NodePort
			if port.NodePort == 0 && len(spec.Ports) > 0 {
				port.NodePort = spec.Ports[0].NodePort // The server allocated it.
			}
		}
		spec.Type, spec.Selector, spec.Ports = wanted.Type, p.labels(), []corev1.ServicePort{port}
		spec.LoadBalancerIP, spec.LoadBalancerSourceRanges = "", nil
		if wanted.Type == corev1.ServiceTypeLoadBalancer {
			spec.LoadBalancerIP, spec.LoadBalancerSourceRanges = wanted.LoadBalancerIP, wanted.LoadBalancerSourceRanges
		}
	})
}
