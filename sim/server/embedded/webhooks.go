package embedded

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"

	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/sim/server/internal/install"
)

// webhookRoute takes every webhook call to the handler of the run, in process.
type webhookRoute struct{ run *atomic.Pointer[run] }

func (w webhookRoute) wrap(webhook.AuthenticationInfoResolver) webhook.AuthenticationInfoResolver {
	return w
}

func (w webhookRoute) ClientConfigFor(string) (*rest.Config, error) {
	return &rest.Config{UserAgent: "kube-apiserver-admission", WrapTransport: func(http.RoundTripper) http.RoundTripper { return w }}, nil
}

func (w webhookRoute) ClientConfigForService(string, string, int) (*rest.Config, error) {
	return w.ClientConfigFor("")
}

func (webhookRoute) ResolveEndpoint(string, string, int32) (*url.URL, error) {
	return &url.URL{Scheme: "https", Host: install.WebhookHost}, nil
}

// RoundTrip ignores the webhook's timeout, which would count real time.
func (w webhookRoute) RoundTrip(r *http.Request) (*http.Response, error) {
	run := w.run.Load()
	run.webhookCalls.Add(1)
	if run.webhooks == nil {
		return nil, errors.New("this run serves no webhooks")
	}
	r = r.Clone(context.WithoutCancel(r.Context()))
	r.RequestURI = r.URL.RequestURI()
	recorder := httptest.NewRecorder()
	run.webhooks.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}
