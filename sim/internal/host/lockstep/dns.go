package lockstep

import (
	"encoding/binary"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/util/podutils"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/store"
)

const (
	clusterDomain = "cluster.local"
	nameServer    = "239.88.0.10"
	// lengthSize is that of the prefix of a query or an answer on a connection.
	lengthSize = 2
)

// resolve answers a query of the process's own resolver, which writes each one whole.
func (o *operator) resolve(m agent.Message) {
	var message dnsmessage.Message
	if len(m.Body) < lengthSize || message.Unpack(m.Body[lengthSize:]) != nil || len(message.Questions) != 1 {
		return
	}
	question := message.Questions[0]
	name, inCluster := strings.CutSuffix(strings.ToLower(question.Name.String()), "."+clusterDomain+".")
	message.Response, message.Authoritative, message.RecursionAvailable, message.Additionals = true, true, true, nil
	addresses := o.addressesOf(name)
	if len(addresses) == 0 {
		message.RCode = dnsmessage.RCodeNameError
	}
	if !inCluster && question.Type != dnsmessage.TypeAAAA {
		_ = o.Unanswered("the name server, for "+strings.TrimSuffix(name, "."), o.origin(m))
	}
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err == nil && address.Is4() && question.Type == dnsmessage.TypeA {
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
			message.Answers = append(message.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: address.As4()}})
		}
	}
	answer, _ := message.Pack() // its names were just unpacked
	o.send(agent.Message{Kind: agent.Data, ID: m.ID, Body: append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...)})
}

// addressesOf looks up SERVICE.NAMESPACE.svc or HOSTNAME.SERVICE.NAMESPACE.svc.
func (o *operator) addressesOf(name string) (addresses []string) {
	if name == "kubernetes.default.svc" {
		return []string{host.APIAddress}
	}
	parts := strings.Split(name, ".")
	last := len(parts) - 1
	if last < 2 || last > 3 || parts[last] != "svc" {
		return nil
	}
	stored, _ := o.Store.Get(store.Key{Resource: corev1.Resource("services"), Namespace: parts[last-1], Name: parts[last-2]})
	service, exists := stored.Object.(*corev1.Service)
	if !exists {
		return nil
	}
	if last == 2 && service.Spec.ClusterIP != corev1.ClusterIPNone {
		return service.Spec.ClusterIPs
	}
	for _, stored := range o.Store.List(corev1.Resource("pods")) {
		pod := stored.Object.(*corev1.Pod)
		selected := pod.Namespace == service.Namespace && len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
		named := last == 2 || pod.Spec.Hostname == parts[0] && pod.Spec.Subdomain == service.Name
		if selected && named && pod.Status.PodIP != "" && (podutils.IsPodReady(pod) || service.Spec.PublishNotReadyAddresses) {
			addresses = append(addresses, pod.Status.PodIP)
		}
	}
	return addresses
}
