package lockstep

import (
	"context"
	"io"
	"net"
	"strings"
	"testing/synctest"

	"github.com/settle/settle/sim/internal/host/lockstep/agent"
)

func (o *operator) dial(m agent.Message) {
	if strings.HasPrefix(m.URL, nameServer+":") {
		o.receivers[m.ID] = o.resolve
		o.send(agent.Message{Kind: agent.Response, ID: m.ID})
		return
	}
	from, out := o.origin(m), &outflow{written: make(chan struct{})}
	connected := out.written
	o.serve(m.ID, func(context.Context) (err error) {
		out.conn, err = o.Dial(m.Method, m.URL, from)
		if close(connected); err != nil {
			return err
		}
		o.send(agent.Message{Kind: agent.Response, ID: m.ID})
		_, _ = io.Copy(wakingWriter{dataWriter{o, m.ID}}, out.conn) // it ends when either side closes
		return nil
	})
	o.receivers[m.ID] = out.take
}

// outflow is what the process writes to a stand-in, which need not be reading.
type outflow struct {
	conn net.Conn
	// written is closed once all that came before has been read.
	written chan struct{}
}

func (out *outflow) take(m agent.Message) {
	before, done := out.written, make(chan struct{})
	out.written = done
	go func() {
		defer close(done)
		switch <-before; {
		case out.conn == nil:
		case m.Kind == agent.Close:
			_ = out.conn.Close()
		default:
			_, _ = out.conn.Write(m.Body) // the process hears of a closed connection by itself
		}
	}()
	// Stand-ins that share state then act in the process's order.
	synctest.Wait()
}

// wakingWriter is for a stand-in that may write after a sleep, when the scheduler sleeps too.
type wakingWriter struct{ dataWriter }

func (w wakingWriter) Write(data []byte) (int, error) {
	defer w.operator.Scheduler.Wake()
	return w.dataWriter.Write(data)
}
