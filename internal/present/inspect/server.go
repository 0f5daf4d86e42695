// Package inspect lets a person look inside a run: through a kubeconfig, or in files.
package inspect

import (
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/settle/settle/internal/base/scratch"
	"github.com/settle/settle/sim"
)

const (
	loopback    = "127.0.0.1"
	contextName = "settle"
)

// Server is an API server on loopback that shows a run while it is held still. Between two holds, requests wait.
type Server struct {
	// Kubeconfig is a file that only the user can read.
	Kubeconfig string

	token  string
	server *http.Server

	mu   sync.Mutex
	held *hold
	// began is closed when the next hold begins.
	began chan struct{}
}

// hold is one stop of the run.
type hold struct {
	api http.Handler
	now time.Time
	// over is closed when the run is to go on, which it does once the readers are done.
	over    chan struct{}
	readers sync.WaitGroup
}

// Listen starts a server.
func Listen() (*Server, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, err
	}
	dir, err := scratch.New("debug-")
	if err != nil {
		return nil, err
	}
	listener, err := tls.Listen("tcp", net.JoinHostPort(loopback, "0"), &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		return nil, err
	}
	s := &Server{Kubeconfig: filepath.Join(dir, "kubeconfig"), token: rand.Text(), began: make(chan struct{})}
	s.server = &http.Server{Handler: s, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)}
	go func() { _ = s.server.Serve(listener) }() // it ends with Close
	return s, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: "https://" + listener.Addr().String(), CertificateAuthorityData: certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{contextName: {Token: s.token}},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: contextName}},
		CurrentContext: contextName,
	}, s.Kubeconfig)
}

// Close ends all connections, and removes the kubeconfig.
func (s *Server) Close() error {
	return errors.Join(s.server.Close(), os.RemoveAll(filepath.Dir(s.Kubeconfig)))
}

// Hold shows run until wait returns.
func (s *Server) Hold(run *sim.Run, wait func() error) error {
	h := &hold{api: run.Inspector(), now: run.State().Now, over: make(chan struct{})}
	s.mu.Lock()
	close(s.began)
	s.held, s.began = h, make(chan struct{})
	s.mu.Unlock()
	err := wait()
	s.mu.Lock()
	s.held = nil
	s.mu.Unlock()
	close(h.over)
	h.readers.Wait()
	return err
}

// join returns the current or the next hold, as one of its readers. It returns nil if the client leaves first.
func (s *Server) join(r *http.Request) *hold {
	for {
		s.mu.Lock()
		h, began := s.held, s.began
		if h != nil {
			h.readers.Add(1)
		}
		s.mu.Unlock()
		if h != nil {
			return h
		}
		select {
		case <-began:
		case <-r.Context().Done():
			return nil
		}
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
		http.Error(w, "use the kubeconfig that settle debug printed", http.StatusUnauthorized)
		return
	}
	r.Header.Del("Authorization")
	h := s.join(r)
	if h == nil {
		return
	}
	// An informer that is refused a streamed list asks for a plain one.
	if query := r.URL.Query(); query.Get("watch") == "true" && !query.Has("sendInitialEvents") {
		h.readers.Done()
		h.watch(w, r)
		return
	}
	answer := h.read(r)
	h.readers.Done()
	answer.writeTo(w)
}

// watch has nothing to tell while the cluster is still. It then expires, so that the client lists again.
func (h *hold) watch(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_ = http.NewResponseController(w).Flush() // the client may be gone
	select {
	case <-r.Context().Done():
	case <-h.over:
		expired := apierrors.NewResourceExpired("the simulation has gone on to its next step").ErrStatus
		expired.APIVersion, expired.Kind = "v1", "Status"
		_ = json.NewEncoder(w).Encode(metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Object: &expired}})
	}
}
