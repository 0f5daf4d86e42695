package child

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

// identity is a certificate for loopback, with the authority that signed it.
type identity struct {
	chain, key []byte
	pair       tls.Certificate
	roots      *x509.CertPool
}

var loopbackIdentity = sync.OnceValues(func() (id identity, err error) {
	if id.chain, id.key, err = cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"}); err != nil {
		return id, err
	}
	if id.roots, err = cert.NewPoolFromBytes(id.chain); err != nil {
		return id, err
	}
	id.pair, err = tls.X509KeyPair(id.chain, id.key)
	return id, err
})

// front is what a process connects to: the API, and a proxy for its calls to
// anything else. Both listen on its loopback and ask for a token.
type front struct {
	process    *Process
	clock      *Clock
	token      string
	api, proxy *http.Server
	webhooks   *http.Transport
}

func newFront(p *Process, clock *Clock) (*front, error) {
	id, err := loopbackIdentity()
	if err != nil {
		return nil, err
	}
	f := &front{process: p, clock: clock, token: rand.Text(), webhooks: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: id.roots},
		DialContext:     func(context.Context, string, string) (net.Conn, error) { return p.box.Dial(p.webhookPort) },
	}}
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("settle:"+f.token))
	if f.api, err = f.listen(f.handler("Authorization", "Bearer "+f.token, false), &tls.Config{Certificates: []tls.Certificate{id.pair}}); err != nil {
		return nil, err
	}
	if f.proxy, err = f.listen(f.handler("Proxy-Authorization", basic, true), nil); err != nil {
		_ = f.api.Close()
		return nil, err
	}
	return f, nil
}

func (f *front) listen(handler http.Handler, config *tls.Config) (*http.Server, error) {
	l, err := f.process.box.Listen()
	if err != nil {
		return nil, err
	}
	s := &http.Server{Addr: l.Addr().String(), Handler: handler, TLSConfig: config, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		defer func() { _ = l.Close() }()
		if config == nil {
			_ = s.Serve(l)
		} else {
			_ = s.ServeTLS(l, "", "")
		}
	}()
	return s, nil
}

func (f *front) handler(header, credential string, toApplication bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get(header)), []byte(credential)) != 1 {
			if toApplication {
				w.Header().Set("Proxy-Authenticate", "Basic")
				w.WriteHeader(http.StatusProxyAuthRequired)
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return
		}
		r.Header.Del(header)
		f.exchange(w, r, toApplication)
	}
}

func (f *front) kubeconfig(id identity) []byte {
	return fmt.Appendf(nil, `apiVersion: v1
kind: Config
current-context: settle
contexts: [{name: settle, context: {cluster: settle, user: settle}}]
clusters: [{name: settle, cluster: {server: "https://%s", certificate-authority-data: %q}}]
users: [{name: settle, user: {token: %q}}]
`, f.api.Addr, base64.StdEncoding.EncodeToString(id.chain), f.token)
}

func (f *front) proxyURL() string { return fmt.Sprintf("http://settle:%s@%s", f.token, f.proxy.Addr) }

func (f *front) close() {
	_ = f.api.Close()
	_ = f.proxy.Close()
	f.webhooks.CloseIdleConnections()
}
