package lockstep

import (
	"encoding/binary"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/settle/settle/sim/internal/endpoints"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
)

const (
	clusterDomain = endpoints.Domain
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
	if !strings.HasSuffix(name, ".svc") {
		return nil
	}
	target := endpoints.Find(o.Store.All(), name)
	if target.Service != nil {
		return target.Service.Spec.ClusterIPs
	}
	for _, pod := range target.Pods {
		addresses = append(addresses, pod.Status.PodIP)
	}
	return addresses
}
