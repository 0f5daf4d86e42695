package embedded_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/envtest"
	"github.com/settle/settle/sim/server/fake"
)

// All three servers are tested here, so that only one test binary links kube-apiserver.
var (
	embeddedServer = embedded.New(widgetEnvironment())
	envtestServer  = envtest.New(widgetEnvironment())
	fakeServer     = fake.New(widgetEnvironment())
)

// childVariable makes the test binary do one job in a fresh process.
const childVariable = "SETTLE_TEST_CHILD"

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	code := m.Run()
	if err := envtestServer.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// need skips a test on envtest when the binaries are missing, unless they are required.
func need(t testing.TB, s server.Server) server.Server {
	t.Helper()
	if s.Name() != "envtest" || os.Getenv("SETTLE_REQUIRE_ENVTEST") != "" {
		return s
	}
	if err := s.Reset(t.Context(), server.Setup{}); err != nil && strings.Contains(err.Error(), "make envtest") {
		t.Skip(err)
	}
	return s
}

// needSameRelease skips a comparison of whole answers, which differ between releases of Kubernetes.
func needSameRelease(t *testing.T) {
	t.Helper()
	release := func(s server.Server) any { return at(begin(t, s, server.Setup{}).ok("GET", "/version", ""), "minor") }
	if stock, own := release(need(t, envtestServer)), release(embeddedServer); stock != own {
		t.Skipf("envtest is Kubernetes 1.%v, and embedded is 1.%v", stock, own)
	}
}

func on(t *testing.T, test func(*testing.T, server.Server), servers ...server.Server) {
	for _, s := range servers {
		t.Run(s.Name(), func(t *testing.T) { test(t, need(t, s)) })
	}
}

func onAll(t *testing.T, test func(*testing.T, server.Server)) {
	on(t, test, embeddedServer, envtestServer, fakeServer)
}

func onReal(t *testing.T, test func(*testing.T, server.Server)) {
	on(t, test, embeddedServer, envtestServer)
}
