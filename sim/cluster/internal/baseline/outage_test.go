package baseline

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/settle/settle/sim/fault"
)

// outage fails the operator's lists of one resource for a while, which is the only fault in the reports.
type outage struct{ current atomic.Pointer[period] }

type period struct {
	resource string
	end      time.Time
}

func (o *outage) begin(f fault.Fault) error {
	if f.Kind != fault.APIError || f.Verb != "list" {
		return errors.New("in real time the only fault is an outage of lists")
	}
	o.current.Store(&period{f.Resource, time.Now().Add(f.For.Duration)})
	return nil
}

func (o *outage) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		if p := o.current.Load(); p != nil && time.Now().Before(p.end) && strings.HasSuffix(r.URL.Path, "/"+p.resource) && !r.URL.Query().Has("watch") {
			return nil, errors.New("the server timed out")
		}
		return next.RoundTrip(r)
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
