package envtest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/transport"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
)

func (p *plane) client() call.Client { return call.Client{Serve: p.serve} }

// serve answers a request in virtual time, and does what a cluster would do right after it.
func (p *plane) serve(ctx context.Context, req server.Request) (server.Response, error) {
	p.journal.clock.set(req.Now)
	response, err := p.send(ctx, req)
	if err != nil {
		return response, err
	}
	if req.Method != http.MethodGet {
		err = p.finishWrites(ctx)
	}
	if response.Code < http.StatusMultipleChoices {
		call.Rewrite(&response, func(object metav1.Object) {
			p.journal.clock.translate(object, response.Code == http.StatusCreated)
		})
	}
	return response, err
}

func (p *plane) finishWrites(ctx context.Context) error {
	if err := p.journal.catchUp(ctx); err != nil {
		return err
	}
	due := p.journal.takeChores()
	if _, written := due.written[install.CRDResource]; written {
		if err := p.settleCRDs(ctx); err != nil {
			return err
		}
	}
	if err := p.awaitInformers(ctx, due.written); err != nil {
		return err
	}
	for _, namespace := range due.accounts {
		if err := install.Account(ctx, p.client(), namespace); err != nil {
			return err
		}
	}
	return nil
}

// send passes a request to kube-apiserver.
func (p *plane) send(ctx context.Context, req server.Request) (server.Response, error) {
	r, info, err := call.Parse(ctx, req)
	if err != nil {
		return server.Response{}, err
	}
	if err := call.RefuseDial(info); err != nil {
		return call.Failure(err), nil
	}
	if err := p.webhooks.redirect(r, info, req.Body); err != nil {
		return call.Failure(err), nil
	}
	if r.URL, err = url.Parse(p.host + r.URL.RequestURI()); err != nil {
		return server.Response{}, err
	}
	r.Host, r.RequestURI = r.URL.Host, ""
	if req.User != "" {
		user := call.User(req)
		r.Header.Set(transport.ImpersonateUserHeader, user.Name)
		r.Header[transport.ImpersonateGroupHeader] = user.Groups
	}
	answer, err := p.transport.RoundTrip(r)
	if err != nil {
		return server.Response{}, fmt.Errorf("request %s %q: %w", req.Method, req.URI, err)
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	// The length changes with the translation, and the others with each request.
	for _, name := range []string{"Content-Length", "Date", "Audit-Id"} {
		answer.Header.Del(name)
	}
	return server.Response{Code: answer.StatusCode, Header: answer.Header, Body: body}, err
}
