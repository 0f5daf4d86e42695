package sim

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/trace"
)

// Inspector serves the API, for reading, as the cluster stands. Its requests take no
// virtual time and leave no trace, so looking does not change the run. It cannot watch.
func (r *Run) Inspector() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer, err := r.inspect(request)
		if err != nil {
			answer = host.Failure(request, err)
		}
		defer func() { _ = answer.Body.Close() }()
		maps.Copy(w.Header(), answer.Header)
		w.WriteHeader(answer.StatusCode)
		_, _ = io.Copy(w, answer.Body) // the reader may be gone
	})
}

func (r *Run) inspect(request *http.Request) (*http.Response, error) {
	c, err := newCall(request, trace.User)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	asksAboutItself := c.Verb == "create" && strings.HasPrefix(c.Resource, "selfsubject")
	switch {
	case c.Method != http.MethodGet && !asksAboutItself, c.Verb == "watch":
		return nil, apierrors.NewForbidden(c.resource().GroupResource(), c.Name, errors.New("the simulated cluster is held still, and can only be read"))
	case c.Verb == "proxy" || !slices.Contains([]string{"", "status", "scale"}, c.Subresource):
		return nil, apierrors.NewBadRequest("no container runs in the simulated cluster")
	}
	answers := make(chan *http.Response, 1)
	if err := r.do(func() error { answers <- respond(request, r.world.send(c.Request)); return nil }); err != nil {
		return nil, err
	}
	return <-answers, nil
}
