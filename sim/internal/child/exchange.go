package child

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/sim/internal/streams"
)

// maxBody is well above the API server's own limit, so that the server words the refusal.
const maxBody = 16 << 20

// Exchange is one request of a process's. Its answer never blocks the caller.
type Exchange struct {
	// Request is held in memory and has no context that could tie it to real time.
	Request *http.Request
	// ToApplication is true of a request that came through the proxy.
	ToApplication bool

	process *Process
	more    chan struct{}
	mu      sync.Mutex
	parts   []part
	gone    bool
}

// part is one step of an answer. It reports whether more follow.
type part func(http.ResponseWriter, *http.Request) bool

func (f *front) exchange(w http.ResponseWriter, r *http.Request, toApplication bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	x := &Exchange{Request: r.Clone(context.Background()), ToApplication: toApplication, process: f.process, more: make(chan struct{}, 1)}
	x.Request.Body = io.NopCloser(bytes.NewReader(body))
	if !toApplication && strings.HasPrefix(r.URL.Path, "/api") {
		x.Request.Header.Set("Accept", onlyJSON(r.Header.Get("Accept")))
	}
	f.process.tell(func(n *News) { n.Exchanges = append(n.Exchanges, x) })
	defer x.take(true)
	for open := true; open; {
		select {
		case <-x.more:
		case <-r.Context().Done():
			return
		}
		parts := x.take(false)
		for _, write := range parts {
			open = open && write(w, r)
		}
		if open {
			_ = http.NewResponseController(w).Flush()
		}
		f.process.unsent.Add(-int64(len(parts)))
	}
}

// onlyJSON keeps answers in the one encoding whose times the Clock translates.
// Clients decode by an answer's Content-Type, whatever they preferred.
func onlyJSON(accept string) string {
	types := slices.DeleteFunc(strings.Split(accept, ","), func(t string) bool { return !strings.Contains(t, runtime.ContentTypeJSON) })
	if len(types) == 0 {
		return runtime.ContentTypeJSON
	}
	return strings.Join(types, ",")
}

func (x *Exchange) take(last bool) (parts []part) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if parts, x.parts, x.gone = x.parts, nil, last; last {
		x.process.unsent.Add(-int64(len(parts)))
	}
	return parts
}

func (x *Exchange) add(p part) (listening bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.gone {
		x.parts = append(x.parts, p)
		x.process.unsent.Add(1)
		signal(x.more)
	}
	return !x.gone
}

// Begin sends the status and the header.
func (x *Exchange) Begin(code int, header http.Header) {
	x.add(func(w http.ResponseWriter, _ *http.Request) bool {
		maps.Copy(w.Header(), header)
		w.WriteHeader(code)
		return true
	})
}

// Send sends a whole body or a whole event, made at the virtual time now. It
// reports whether the process still listens.
func (x *Exchange) Send(data []byte, now time.Time) bool {
	return x.add(func(w http.ResponseWriter, _ *http.Request) bool {
		if !x.ToApplication {
			data = x.process.front.clock.translate(data, now)
		}
		_, err := w.Write(data)
		return err == nil
	})
}

// End ends the answer.
func (x *Exchange) End() { x.add(func(http.ResponseWriter, *http.Request) bool { return false }) }

// Exec answers a request to pods/exec.
func (x *Exchange) Exec(result streams.Result) {
	x.add(func(w http.ResponseWriter, r *http.Request) bool {
		result.ServeHTTP(w, r)
		return false
	})
}
