//go:build unix

package external

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/settle/settle/internal/verdict/judge"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/fault"
)

// oneConnection is a listener that has accepted its only connection, and closes when that does.
type oneConnection struct {
	net.Conn
	accepted bool
	closed   chan struct{}
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if l.accepted {
		<-l.closed
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l, nil
}

func (l *oneConnection) Close() error {
	select {
	case <-l.closed:
	default:
		close(l.closed)
	}
	return l.Conn.Close()
}

func (l *oneConnection) Addr() net.Addr { return l.LocalAddr() }

func TestGRPCOverTLSReachesAStandIn(t *testing.T) {
	certificate, key, _ := cert.GenerateSelfSignedCertKey("health.example.com", nil, nil)
	s := widgetSubject(t, &Flags{Main: "testdata/rpc"}, "")
	s.Installed, s.Operator.ServiceAccount.Name = nil, "" // it has no webhook
	s.Operator.Application = sim.Application{TCP: map[int]func(*corev1.Pod, net.Conn){5000: func(_ *corev1.Pod, conn net.Conn) {
		server := grpc.NewServer(grpc.Creds(credentials.NewServerTLSFromCert(new(must(tls.X509KeyPair(certificate, key))))))
		grpc_health_v1.RegisterHealthServer(server, health.NewServer())
		_ = server.Serve(&oneConnection{Conn: conn, closed: make(chan struct{})})
	}}}
	wantText(t, said(t, must(play.Play(s, sizes("small"), play.Options{}))), "SERVING <nil>")
}

func TestACallToTheApplicationFails(t *testing.T) {
	for _, c := range []struct {
		fault.Fault
		reaches     bool
		chat, fetch string
	}{
		{fault.Fault{Skip: 1}, true, "hello\n<nil> after 5s", "200 OK"},
		{fault.Fault{}, false, "EOF after 0s", "connection refused after 0s"},
		{fault.Fault{Applied: true}, true, "EOF after 0s", "connection reset by peer"},
		{fault.Fault{Error: fault.Timeout}, false, "EOF after 30s", "i/o timeout after 30s"},
		{fault.Fault{Error: fault.Internal}, false, "EOF after 0s", "500 Internal Server Error"},
	} {
		for habit, want := range map[string]string{"chats": c.chat, "posts": c.fetch} {
			s, reached, scenario := probe(t, habit, ""), false, sizes("small")
			s.Operator.Application = sim.Application{
				HTTP: func(http.ResponseWriter, *http.Request) bool { reached = true; return true },
				TCP: map[int]func(*corev1.Pod, net.Conn){5000: func(_ *corev1.Pod, conn net.Conn) {
					line, err := bufio.NewReader(conn).ReadString('\n')
					reached = err == nil
					time.Sleep(5 * time.Second)
					_, _ = io.WriteString(conn, line)
				}},
			}
			c.Kind = fault.ApplicationError
			scenario.Steps = slices.Insert(scenario.Steps, 0, scenarios.Step{Fault: &c.Fault})
			if wantText(t, said(t, must(play.Play(s, scenario, play.Options{}))), want); reached != c.reaches {
				t.Errorf("%s under %+v: the call reached the application: %t", habit, c.Fault, reached)
			}
		}
	}
}

func TestAProgramThatFailsGivesNoVerdict(t *testing.T) {
	for program, want := range map[string]string{
		"echo no module >&2":           "it has ended; it last said: no module",
		`read line; echo '{"say": 1}'`: `unknown field "say"`,
	} {
		s := probe(t, "chats", fmt.Sprintf("application: {tcp: [{ports: [5000], program: %q}]}", program))
		r := must(judge.New(s).Judge(sizes("small"), judge.Options{}))
		wantText(t, string(r.Verdict)+" "+r.Reason, string(result.Inconclusive), want)
	}
}

func TestADialThatNothingAnswersIsInconclusiveOnEveryHost(t *testing.T) {
	binary, inProcess := widgetSubject(t, widgetFlags("dials"), quickly), widgetSubject(t, widgetFlags("dials"), "")
	inProcess.Operator = sim.Operator{Setup: func(mgr ctrl.Manager) error { return setupWidgets(mgr, "widget:1", "dials") }}
	for port, j := range map[string][]*judge.Judge{"6379": {judge.New(binary), judge.New(inProcess)}, "5000": {judge.New(probe(t, "chats", ""))}} {
		for _, j := range j {
			r := must(j.Judge(sizes("small"), judge.Options{}))
			wantText(t, fmt.Sprint(r.Verdict, advice(r.Reason)), string(result.Inconclusive), "ports: ["+port+"]")
		}
	}
}
