package agent

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const firstFreePort = 32768

// network holds what the process listens on. None of it is a socket.
type network struct {
	listeners map[int]*listener
	handlers  []http.Handler
}

// Listen stands in for net.Listen.
func (a *Agent) Listen(kind, address string) (net.Listener, error) {
	_, port := split(address)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.listeners == nil {
		a.listeners = map[int]*listener{}
	}
	if port == 0 {
		port = firstFreePort + len(a.listeners)
	}
	if old := a.listeners[port]; old != nil && !old.isClosed() {
		return nil, &net.OpError{Op: "listen", Net: kind, Addr: old.Addr(), Err: syscall.EADDRINUSE}
	}
	a.listeners[port] = &listener{port: port, accepted: make(chan net.Conn), closed: make(chan struct{})}
	return a.listeners[port], nil
}

// Dial stands in for net.Dial.
func (a *Agent) Dial(ctx context.Context, kind, address string) (net.Conn, error) {
	host, port := split(address)
	ip, _ := netip.ParseAddr(host) // a name has none
	remote := net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(port)))
	if l := a.listenerAt(address); l != nil {
		ours, theirs := newInflow(), newInflow()
		select {
		case l.accepted <- &conn{theirs, remote, ours.add, func() { theirs.finish(net.ErrClosed); ours.finish(io.EOF) }}:
			return &conn{ours, remote, theirs.add, func() { ours.finish(net.ErrClosed); theirs.finish(io.EOF) }}, nil
		case <-ctx.Done():
			return nil, &net.OpError{Op: "dial", Net: kind, Addr: remote, Err: ctx.Err()}
		}
	}
	s, _, err := a.call(ctx, Message{Kind: Dial, Method: kind, URL: address})
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: kind, Err: err}
	}
	return &conn{s.inflow, remote, func(data []byte) { a.send(Message{Kind: Data, ID: s.id, Body: bytes.Clone(data)}) }, s.hangUp}, nil
}

// listenerAt returns the process's own listener at an address on loopback, if it has one.
func (a *Agent) listenerAt(address string) *listener {
	host, port := split(address)
	if ip := net.ParseIP(host); host != "" && host != "localhost" && !ip.IsLoopback() && !ip.IsUnspecified() {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if l := a.listeners[port]; l != nil && !l.isClosed() {
		return l
	}
	return nil
}

// split gives the port 0 for an address that has none.
func split(address string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(address)
	port, _ = strconv.Atoi(digits)
	return host, port
}

type listener struct {
	port     int
	accepted chan net.Conn
	closed   chan struct{}
	once     sync.Once
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.accepted:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) isClosed() bool {
	select {
	case <-l.closed:
		return true
	default:
		return false
	}
}

func (l *listener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: l.port} }

// conn is a connection whose writes never block.
type conn struct {
	*inflow
	remote net.Addr
	write  func([]byte)
	hangUp func()
}

func (c *conn) Read(p []byte) (int, error) { return c.read(context.Background(), p) }

func (c *conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	ended := c.end != nil
	c.mu.Unlock()
	if ended {
		return 0, &net.OpError{Op: "write", Net: "tcp", Addr: c.remote, Err: syscall.EPIPE}
	}
	c.write(p)
	return len(p), nil
}

func (c *conn) Close() error {
	c.hangUp()
	return nil
}

func (c *conn) LocalAddr() net.Addr  { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

func (c *conn) SetReadDeadline(t time.Time) error {
	c.change(func() { c.deadline = t })
	return nil
}

func (c *conn) SetDeadline(t time.Time) error  { return c.SetReadDeadline(t) }
func (*conn) SetWriteDeadline(time.Time) error { return nil }
