package campaign

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/settle/settle/sim/server"
)

// Servers are those of one process, which a signal may have to stop in the middle of a run.
type Servers struct {
	mu      sync.Mutex
	all     []server.Server
	stopped bool
	// pulse counts requests, which show that the process is at work.
	pulse atomic.Int64
}

// Add returns s, made safe to stop at any time.
func (g *Servers) Add(s server.Server) server.Server {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.all = append(g.all, s)
	return &stoppable{s, g}
}

// Stop closes the servers for good, so that no run can start their processes again.
func (g *Servers) Stop() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.all {
		err = errors.Join(err, s.Close())
	}
	g.all, g.stopped = nil, true
	return err
}

type stoppable struct {
	server.Server
	group *Servers
}

func (s *stoppable) Reset(ctx context.Context, setup server.Setup) error {
	s.group.mu.Lock()
	defer s.group.mu.Unlock()
	if s.group.stopped {
		return errors.New("the server has been stopped")
	}
	return s.Server.Reset(ctx, setup)
}

func (s *stoppable) Serve(ctx context.Context, req server.Request) (server.Response, error) {
	s.group.pulse.Add(1)
	return s.Server.Serve(ctx, req)
}

func (s *stoppable) Close() error {
	s.group.mu.Lock()
	defer s.group.mu.Unlock()
	return s.Server.Close()
}
