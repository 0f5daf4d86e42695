package agent

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// inflow is the bytes that have come for a body or a connection.
type inflow struct {
	mu   sync.Mutex
	data bytes.Buffer
	// end is the error that follows the data.
	end      error
	deadline time.Time
	more     chan struct{}
}

func newInflow() *inflow { return &inflow{more: make(chan struct{}, 1)} }

func (in *inflow) change(change func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	change()
	select {
	case in.more <- struct{}{}:
	default:
	}
}

func (in *inflow) add(data []byte) { in.change(func() { in.data.Write(data) }) }

// finish reports whether this ended the flow.
func (in *inflow) finish(err error) (first bool) {
	in.change(func() {
		if first = in.end == nil; first {
			in.end = err
		}
	})
	return first
}

func (in *inflow) read(ctx context.Context, p []byte) (int, error) {
	for {
		in.mu.Lock()
		n, _ := in.data.Read(p)
		end, deadline := in.end, in.deadline
		in.mu.Unlock()
		if n > 0 || len(p) == 0 {
			return n, nil
		} else if end != nil {
			return 0, end
		}
		var timeout <-chan time.Time
		if !deadline.IsZero() {
			timeout = time.After(time.Until(deadline))
		}
		select {
		case <-in.more:
		case <-timeout:
			return 0, os.ErrDeadlineExceeded
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// stream is a call to the simulator whose answer is followed by data.
type stream struct {
	*inflow
	agent *Agent
	id    int
}

// call sends m and waits for its Response.
func (a *Agent) call(ctx context.Context, m Message) (*stream, Message, error) {
	s, answered := &stream{inflow: newInflow(), agent: a}, make(chan Message, 1)
	m.Frames = callers()
	s.id = a.open(m, func(m Message) {
		switch m.Kind {
		case Response:
			answered <- m
		case Data:
			s.add(m.Body)
		case Close:
			s.finish(io.EOF)
			a.forget(m.ID)
		}
	})
	select {
	case answer := <-answered:
		if answer.Text != "" {
			return nil, answer, errors.New(answer.Text)
		}
		return s, answer, nil
	case <-ctx.Done():
		s.hangUp()
		return nil, Message{}, ctx.Err()
	}
}

func (s *stream) hangUp() {
	if s.finish(net.ErrClosed) {
		s.agent.forget(s.id)
		s.agent.send(Message{Kind: Close, ID: s.id})
	}
}
