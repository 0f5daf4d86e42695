package lockstep

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/outside"
)

// webhookPaths are those of the installed webhooks.
func (o *operator) webhookPaths() (paths []string) {
	add := func(config admissionv1.WebhookClientConfig) {
		if config.Service != nil {
			paths = append(paths, ptr.Deref(config.Service.Path, "/"))
		} else if address, err := url.Parse(ptr.Deref(config.URL, "")); err == nil {
			paths = append(paths, address.Path)
		}
	}
	for _, stored := range o.Store.All() {
		switch configuration := stored.Object.(type) {
		case *admissionv1.MutatingWebhookConfiguration:
			for _, w := range configuration.Webhooks {
				add(w.ClientConfig)
			}
		case *admissionv1.ValidatingWebhookConfiguration:
			for _, w := range configuration.Webhooks {
				add(w.ClientConfig)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(path, "/settle/") }) // those of the profiles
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
