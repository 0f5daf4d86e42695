package sim

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/outside"
	"github.com/settle/settle/sim/server"
)

// discovery answers requests about the API itself. They never park, because
// their callers hold locks, and runs on the same server share the answers.
type discovery struct {
	server server.Server
	mapper meta.RESTMapper

	mu      sync.Mutex
	link    *outside.Link
	answers map[string]server.Response
	// stale is set once a run has changed the CRDs.
	stale bool
}

// lastDiscovery is guarded by turn.
var lastDiscovery *discovery

func discoveryOf(s server.Server, link *outside.Link) (*discovery, error) {
	d := lastDiscovery
	if d == nil || d.server != s || d.stale {
		d = &discovery{server: s, answers: map[string]server.Response{}}
		var err error
		if d.mapper, err = apiutil.NewDynamicRESTMapper(host.RESTConfig(d), &http.Client{Transport: d}); err != nil {
			return nil, err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.link, lastDiscovery = link, d
	return d, nil
}

func (d *discovery) invalidate() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stale = true
	clear(d.answers)
}

func (d *discovery) RoundTrip(r *http.Request) (*http.Response, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	request := server.Request{Method: http.MethodGet, URI: r.URL.RequestURI(), Header: http.Header{"Accept": r.Header["Accept"]}}
	key := request.URI + " " + r.Header.Get("Accept")
	answer, known := d.answers[key]
	if !known {
		var serveErr error
		err := d.link.Do(func(ctx context.Context, s server.Server) { answer, serveErr = s.Serve(ctx, request) }, nil)
		if err = cmp.Or(err, serveErr); err != nil {
			return nil, err
		}
		d.answers[key] = answer
	}
	return respond(r, answer), nil
}
