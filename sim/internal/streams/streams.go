// Package streams answers pods/exec, over SPDY or WebSocket, with a result that is known beforehand.
package streams

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	utilexec "k8s.io/utils/exec"
)

const streamTimeout = 30 * time.Second

// Result is what a command printed and how it ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (result Result) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	asked := func(stream string) bool {
		on, _ := strconv.ParseBool(r.URL.Query().Get(stream)) // absent means off
		return on
	}
	options := &remotecommand.Options{Stdin: asked("stdin"), Stdout: asked("stdout"), Stderr: asked("stderr") && !asked("tty"), TTY: asked("tty")}
	remotecommand.ServeExec(w, r, executor{result}, "", "", "", nil, options, streamTimeout, streamTimeout, remotecommand.SupportedStreamingProtocols)
}

type executor struct{ Result }

func (e executor) ExecInContainer(_ context.Context, _, _, _ string, _ []string, in io.Reader, stdout, stderr io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration) error {
	if in != nil {
		go func() { _, _ = io.Copy(io.Discard, in) }()
	}
	write := func(stream io.Writer, text string) {
		if stream != nil && text != "" {
			_, _ = io.WriteString(stream, text) // a client that hangs up has asked for no more
		}
	}
	write(stdout, e.Stdout)
	write(stderr, e.Stderr)
	if e.Code != 0 {
		return utilexec.CodeExitError{Err: errors.New("exit status " + strconv.Itoa(e.Code)), Code: e.Code}
	}
	return nil
}

// Server serves an operator in this process, whose streaming client insists on a socket.
type Server struct {
	// URL is on loopback. It answers only the requests that Expect has announced.
	URL     string
	server  *http.Server
	results sync.Map
}

// Listen starts a server. Call it outside the bubble.
func Listen() (*Server, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + l.Addr().String()}
	s.server = &http.Server{ReadHeaderTimeout: streamTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if result, ok := s.results.LoadAndDelete(r.URL.RequestURI()); ok {
			result.(Result).ServeHTTP(w, r)
		} else {
			http.NotFound(w, r)
		}
	})}
	go func() { _ = s.server.Serve(l) }()
	return s, nil
}

// Expect sets the answer to the next request for uri.
func (s *Server) Expect(uri string, result Result) { s.results.Store(uri, result) }

// Close stops the server.
func (s *Server) Close() { _ = s.server.Close() }
