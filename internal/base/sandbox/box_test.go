//go:build unix

package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestMain lets the test binary stand in for an operator, and for a settle that is killed.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "dial":
		if _, err := net.Dial("tcp", os.Args[1]); err != nil {
			os.Exit(7)
		}
	case "listen":
		for l := must(net.Listen("tcp", "127.0.0.1:9443")); ; {
			conn := must(l.Accept())
			_, _ = io.WriteString(conn, os.Args[1])
			_ = conn.Close()
		}
	case "stray":
		_, _ = syscall.Setsid()
		fifo := must(os.OpenFile(os.Args[1], os.O_WRONLY, 0))
		_, _ = fifo.WriteString("!")
		time.Sleep(time.Minute)
		_, _ = fifo.WriteString("still here")
	case "own":
		var level isolation
		must(fmt.Sscan(os.Args[1], &level))
		_ = must(open(level, Options{Folder: os.Args[2]})).Run(stray(os.Args[3]))
		time.Sleep(time.Minute)
	default:
		os.Exit(m.Run())
	}
}

func self(args ...string) Program {
	return Program{Args: append([]string{must(os.Executable())}, args...)}
}

// stray leaves its session, and on Linux its parent too. It holds a pipe open for as long as it lives.
func stray(fifo string) Program {
	script := `"$@" & sleep 60`
	if runtime.GOOS == "linux" {
		script = `("$@" &); sleep 60`
	}
	return Program{Args: append([]string{"/bin/sh", "-c", script, "sh"}, self(fifo, "stray").Args...), Env: Environment("/")}
}

// atEachLevel runs test in every way that this kernel allows.
func atEachLevel(t *testing.T, test func(*testing.T, isolation)) {
	for _, level := range append([]isolation{noNamespaces}, levels...) {
		t.Run([]string{"none", "privileged", "unprivileged"}[level], func(t *testing.T) {
			b, err := open(level, Options{})
			if err != nil && level != noNamespaces {
				t.Skip(err)
			}
			must(b, err).Stop()
			test(t, level)
		})
	}
}

func TestOutputAndStatus(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level isolation) {
		for script, want := range map[string]string{
			"echo out; echo err >&2; exit 4":          "out\nerr\nexit status 4",
			"kill -s KILL $$":                         "signal: killed",
			"trap 'echo caught; exit 5' TERM; kill 0": "caught\nexit status 5",
			"id -u": fmt.Sprintf("%d\nexit status 0", os.Geteuid()),
		} {
			var out bytes.Buffer
			b := must(open(level, Options{Output: &out}))
			must(0, b.Run(Program{Args: []string{"/bin/sh", "-c", script}}))
			if status := b.Wait(); out.String()+status != want {
				t.Errorf("%s: got %q, want %q", script, out.String()+status, want)
			}
			b.Stop()
		}
		b := must(open(level, Options{}))
		defer b.Stop()
		if err := b.Run(Program{Args: []string{"./nowhere"}}); err == nil || !strings.Contains(err.Error(), "nowhere") {
			t.Errorf("a missing program gives %v", err)
		}
	})
}

func TestOnlyTheBoxsOwnPortsCanBeReached(t *testing.T) {
	outside := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = outside.Close() }()
	atEachLevel(t, func(t *testing.T, level isolation) {
		reaches := func(o Options, listen func(*Box) net.Listener) bool {
			b := must(open(level, o))
			defer b.Stop()
			l := listen(b)
			must(0, b.Run(self(l.Addr().String(), "dial")))
			defer runtime.KeepAlive(l)
			return b.Wait() == "exit status 0"
		}
		machines := func(*Box) net.Listener { return outside }
		got := []bool{
			reaches(Options{}, func(b *Box) net.Listener { return must(b.Listen()) }),
			reaches(Options{}, machines), reaches(Options{HostNetwork: true}, machines),
		}
		if want := []bool{true, level == noNamespaces, true}; !slices.Equal(got, want) {
			t.Errorf("it reaches its own port, the machine's, and that with HostNetwork: %v, want %v", got, want)
		}
	})
}

func TestFixedPortsDoNotCollide(t *testing.T) {
	if !Isolates() {
		t.Skip("the kernel allows no namespaces")
	}
	for _, name := range []string{"one", "two"} {
		b := must(New(Options{}))
		defer b.Stop()
		if _, err := b.Dial(9443); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Fatalf("before it listens: %v", err)
		}
		must(0, b.Run(self(name, "listen")))
		conn, err := b.Dial(9443)
		for ; errors.Is(err, syscall.ECONNREFUSED); conn, err = b.Dial(9443) {
			time.Sleep(5 * time.Millisecond)
		}
		if got := string(must(io.ReadAll(must(conn, err)))); got != name {
			t.Errorf("%s is answered by %q", name, got)
		}
	}
}

func TestNothingOutlivesItsOwner(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level isolation) {
		for _, killed := range []bool{false, true} {
			fifo, folder := filepath.Join(t.TempDir(), "fifo"), t.TempDir()
			must(0, syscall.Mkfifo(fifo, 0o600))
			var end func()
			if killed {
				owner := exec.Command(os.Args[0], fmt.Sprint(level), folder, fifo, "own")
				must(0, owner.Start())
				end = func() { _, _ = owner.Process.Kill(), owner.Wait() }
			} else {
				b := must(open(level, Options{Folder: folder}))
				must(0, b.Run(stray(fifo)))
				end = b.Stop
			}
			life := must(os.Open(fifo))
			must(life.Read(make([]byte, 1)))
			end()
			if rest := must(io.ReadAll(life)); len(rest) > 0 {
				t.Errorf("killed=%v: the stray says %q", killed, rest)
			}
			for start := time.Now(); !errors.Is(syscall.Access(folder, 0), syscall.ENOENT); time.Sleep(5 * time.Millisecond) {
				if time.Since(start) > 30*time.Second {
					t.Fatalf("killed=%v: the folder is left", killed)
				}
			}
		}
	})
}

func TestEnvironmentHoldsNoCredential(t *testing.T) {
	home := t.TempDir()
	must(0, os.Mkdir(filepath.Join(home, "go"), 0o700))
	for name, value := range map[string]string{
		"HOME": home, "GOPATH": "", "LC_TIME": "C", "JAVA_HOME": "/jdk",
		"AWS_SECRET_ACCESS_KEY": "made-up", "SSH_AUTH_SOCK": "made-up", "GOPROXY": "made-up", "XDG_CONFIG_HOME": "made-up", "ANYTHING": "made-up",
	} {
		t.Setenv(name, value)
	}
	env := Environment("/private")
	for _, want := range []string{"HOME=/private", "GOPATH=" + filepath.Join(home, "go"), "LC_TIME=C", "JAVA_HOME=/jdk", "PATH=" + os.Getenv("PATH")} {
		if !slices.Contains(env, want) {
			t.Errorf("%s is missing", want)
		}
	}
	if all := strings.Join(env, "\n"); strings.Contains(all, "made-up") || slices.Contains(env, "HOME="+home) {
		t.Errorf("too much is passed on:\n%s", all)
	}
}
