package lockstep

import (
	"io"
	"maps"
	"net/http"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/outside"
)

func (o *operator) hasWebhooks() bool {
	return o.Store.Count(admissionv1.Resource("mutatingwebhookconfigurations"))+o.Store.Count(admissionv1.Resource("validatingwebhookconfigurations")) > 0
}

func (o *operator) Webhook(hook *outside.Hook) {
	body, _ := io.ReadAll(hook.Request.Body) // it is in memory
	o.lastWebhook--
	id := o.lastWebhook
	var answer *agent.Message
	o.receivers[id] = func(m agent.Message) { answer = &m }
	defer delete(o.receivers, id)

	before := o.Gate.Serial()
	o.send(agent.Message{Kind: agent.Request, ID: id, Method: hook.Request.Method, URL: hook.Request.URL.RequestURI(), Header: hook.Request.Header, Body: body})
	o.AwaitWebhook(before, o.Wait, func() bool { return answer != nil || o.ended })
	switch {
	case answer == nil:
		http.Error(hook.Answer, "the operator did not answer", http.StatusGatewayTimeout)
	case answer.Text != "":
		http.Error(hook.Answer, o.Unanswered("its own webhook "+hook.Request.URL.Path+": "+answer.Text, host.Origin{}).Error(), http.StatusBadGateway)
	default:
		maps.Copy(hook.Answer.Header(), answer.Header)
		hook.Answer.WriteHeader(answer.Status)
		_, _ = hook.Answer.Write(answer.Body)
	}
}
