package embedded_test

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	stock "sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/embedded"
	"github.com/settle/settle/sim/server/envtest"
)

// listeners returns the addresses on which this process accepts TCP, as Linux reports them.
func listeners(t *testing.T) (addresses []string) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	var own []string
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		own = append(own, target)
	}
	for _, table := range []string{"/proc/self/net/tcp", "/proc/self/net/tcp6"} {
		content, _ := os.ReadFile(table)
		for line := range strings.Lines(string(content)) {
			const local, state, inode, listening = 1, 3, 9, "0A"
			fields := strings.Fields(line)
			if fields[state] != listening || !slices.Contains(own, "socket:["+fields[inode]+"]") {
				continue
			}
			host, hexPort, _ := strings.Cut(fields[local], ":")
			ip, _ := hex.DecodeString(host)
			port, err := strconv.ParseUint(hexPort, 16, 16)
			if err != nil || len(ip) != 4 {
				t.Fatalf("listening on %s, which is no IPv4 address", fields[local])
			}
			addresses = append(addresses, fmt.Sprintf("%d.%d.%d.%d:%d", ip[3], ip[2], ip[1], ip[0], port))
		}
	}
	return addresses
}

func expectEmpty(t *testing.T, dir string) {
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left in the temporary folder: %v, %v", left, err)
	}
}

func TestEmbeddedKeepsToItself(t *testing.T) {
	if _, err := os.Stat("/proc/self/net/tcp"); err != nil {
		t.Skip("needs Linux to list sockets")
	}
	if os.Getenv(childVariable) == "" {
		if output := child(t, "TMPDIR="+t.TempDir()); !strings.HasPrefix(output, "PASS\n") {
			t.Errorf("the server printed:\n%s", output)
		}
		return
	}
	bad := &stock.Environment{}
	bad.ControlPlane.GetAPIServer().Configure().Set("nonesuch", "1")
	expectError(t, embedded.New(bad).Reset(t.Context(), server.Setup{}), "--nonesuch")

	// Other flags count, but not one that would open the server to the network.
	env := widgetEnvironment()
	env.ControlPlane.GetAPIServer().Configure().Set("bind-address", "0.0.0.0").Set("service-node-port-range", "20000-20000")
	s := begin(t, embedded.New(env), server.Setup{})
	s.equal("node port", at(s.create(core+"services", `{metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80}]}}`), "spec", "ports", 0, "nodePort"), 20000)
	// The process keeps one folder until it ends.
	folders, _ := filepath.Glob(filepath.Join(os.TempDir(), "*"))
	s.equal("temporary folders", len(folders), 1)
	expectEmpty(t, folders[0])

	addresses := listeners(t)
	if len(addresses) != 1 || !strings.HasPrefix(addresses[0], "127.0.0.1:") {
		t.Fatalf("listening on %v, want one loopback port", addresses)
	}
	for _, authorization := range []string{"", "Bearer ", "Bearer wrong"} {
		for _, path := range []string{"/healthz", "/version", core + "secrets"} {
			request, err := http.NewRequestWithContext(t.Context(), "GET", "http://"+addresses[0]+path, nil)
			if err != nil {
				t.Fatal(err)
			}
			request.Header.Set("Authorization", authorization)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			s.equal(path+" with "+authorization, response.StatusCode, http.StatusUnauthorized)
		}
	}
}

func TestEnvtestCloseLeavesNothing(t *testing.T) {
	children := func() (all []string) {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			content, _ := os.ReadFile(list)
			all = append(all, strings.Fields(string(content))...)
		}
		slices.Sort(all)
		return all
	}
	dir, before := t.TempDir(), children()
	t.Setenv("TMPDIR", dir)
	env := &stock.Environment{}
	env.ControlPlane.GetAPIServer().Configure().Set("service-node-port-range", "20000-20000")
	api := need(t, envtest.New(env))
	t.Cleanup(func() { _ = api.Close() })
	s := begin(t, api, server.Setup{})
	s.equal("node port", at(s.create(core+"services", `{metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80}]}}`), "spec", "ports", 0, "nodePort"), 20000)
	if err := api.Close(); err != nil {
		t.Fatal(err)
	}
	s.equal("child processes", children(), before)
	expectEmpty(t, dir)
}
