package envtest

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/util/cert"

	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

// webhookListener takes the server's webhook calls on loopback, and hands them to the run.
type webhookListener struct {
	server *http.Server
	// base ends in a random folder, which keeps other local programs out.
	base     string
	caBundle []byte
	handler  atomic.Pointer[http.Handler]
}

func listenForWebhooks() (*webhookListener, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	folder := "/" + strings.ToLower(rand.Text())
	l := &webhookListener{base: "https://" + listener.Addr().String() + folder, caBundle: chain}
	l.use(nil)
	l.server = &http.Server{
		Handler:           http.StripPrefix(folder, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*l.handler.Load()).ServeHTTP(w, r) })),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{pair}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go func() { _ = l.server.ServeTLS(listener, "", "") }()
	return l, nil
}

func (l *webhookListener) use(handler http.Handler) {
	if handler == nil {
		handler = http.NotFoundHandler()
	}
	l.handler.Store(&handler)
}

var namesWebhooks = []string{
	"mutatingwebhookconfigurations.admissionregistration.k8s.io", "validatingwebhookconfigurations.admissionregistration.k8s.io", install.CRDResource.String(),
}

// redirect points the webhooks that a request configures at the listener.
func (l *webhookListener) redirect(r *http.Request, info *request.RequestInfo, body []byte) error {
	if !slices.Contains(namesWebhooks, info.Resource+"."+info.APIGroup) || !slices.Contains([]string{"create", "update", "patch"}, info.Verb) {
		return nil
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), string(types.JSONPatchType)) {
		if bytes.Contains(body, []byte("clientConfig")) {
			return apierrors.NewBadRequest("on envtest, a JSON patch cannot change the clientConfig of a webhook, which has to point at the simulation")
		}
		return nil
	}
	content, err := call.Content(body)
	configs := install.ClientConfigs(content)
	if err != nil || len(configs) == 0 {
		return nil // The server reports a body that cannot be read.
	}
	for _, config := range configs {
		l.point(config)
	}
	if body, err = json.Marshal(content); err != nil {
		return err
	}
	if r.Method != http.MethodPatch {
		r.Header.Set("Content-Type", runtime.ContentTypeJSON)
	}
	r.Body, r.GetBody, r.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	return nil
}

func (l *webhookListener) point(config map[string]any) {
	config["caBundle"] = l.caBundle
	if service, ok := config["service"].(map[string]any); ok {
		path, _ := service["path"].(string)
		config["url"] = l.base + path
		delete(config, "service")
	} else if address, ok := config["url"].(string); ok && !strings.HasPrefix(address, l.base) {
		if parsed, err := url.Parse(address); err == nil {
			config["url"] = l.base + parsed.EscapedPath()
		}
	}
}
