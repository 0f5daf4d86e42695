// Package outside connects a synctest bubble to an API server that lives in real time.
//
// Every channel here is made outside the bubble. A goroutine that waits on one
// is not idle to synctest, so the virtual clock stands still meanwhile.
package outside

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"

	"github.com/settle/settle/sim/server"
)

// Link carries one run's requests out and its webhook calls in.
type Link struct {
	server server.Server
	// idle holds workers. Webhooks nest requests, so there are several.
	idle   chan *worker
	hooks  chan *Hook
	ctx    context.Context
	cancel context.CancelFunc
}

type worker struct {
	jobs chan func()
	done chan struct{}
}

// Hook is a webhook call that waits for the operator.
type Hook struct {
	// Request is held in memory and has no context that could tie it to real time.
	Request *http.Request
	Answer  *httptest.ResponseRecorder
	done    chan struct{}
}

// ErrClosed is the answer once the run has ended.
var ErrClosed = errors.New("the simulation has ended")

const workers = 6

// NewLink returns a link to s. Call it outside the bubble.
func NewLink(s server.Server) *Link {
	l := &Link{server: s, idle: make(chan *worker, workers), hooks: make(chan *Hook)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	closed := l.ctx.Done() // made on first use, which must not be in the bubble
	for range workers {
		w := &worker{jobs: make(chan func()), done: make(chan struct{}, 1)}
		l.idle <- w
		go func() {
			for {
				select {
				case job := <-w.jobs:
					job()
					w.done <- struct{}{}
				case <-closed:
					return
				}
			}
		}()
	}
	return l
}

// Close makes every later call fail, so that an abandoned run cannot touch the next.
func (l *Link) Close() { l.cancel() }

// Do runs job outside the bubble and waits. Meanwhile it passes webhook calls to
// answer, if that is set.
func (l *Link) Do(job func(context.Context, server.Server), answer func(*Hook)) error {
	if l.ctx.Err() != nil {
		return ErrClosed
	}
	var w *worker
	select {
	case w = <-l.idle:
	case <-l.ctx.Done():
		return ErrClosed
	}
	select {
	case w.jobs <- func() { job(l.ctx, l.server) }:
	case <-l.ctx.Done():
		return ErrClosed
	}
	hooks := l.hooks
	if answer == nil {
		hooks = nil
	}
	for {
		select {
		case <-w.done:
			l.idle <- w
			return nil
		case hook := <-hooks:
			answer(hook)
			close(hook.done)
		}
	}
}

// ServeHTTP passes a webhook call into the bubble.
func (l *Link) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	hook := &Hook{Request: r.Clone(context.Background()), Answer: httptest.NewRecorder(), done: make(chan struct{})}
	hook.Request.Body = io.NopCloser(bytes.NewReader(body))
	select {
	case l.hooks <- hook:
	case <-l.ctx.Done():
		return
	case <-r.Context().Done():
		return
	}
	select {
	case <-hook.done:
		maps.Copy(w.Header(), hook.Answer.Header())
		w.WriteHeader(hook.Answer.Code)
		_, _ = w.Write(hook.Answer.Body.Bytes())
	case <-l.ctx.Done():
	}
}
