//go:build unix

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// isolation says how a Box is set apart.
type isolation int

const (
	// noNamespaces leaves it to the keeper to find all that the program started.
	noNamespaces isolation = iota
	// privileged namespaces need root, and leave it its access to other users' files.
	privileged
	// unprivileged ones lie inside a user namespace, in which the user keeps their own ID.
	unprivileged
)

// best is tried once, so that a later failure is an error and never a weaker Box.
var best = sync.OnceValue(func() isolation {
	for _, level := range levels {
		if b, err := open(level, Options{}); err == nil {
			b.Stop()
			return level
		}
	}
	return noNamespaces
})

// Isolates reports whether the kernel gives a Box a network and process IDs of its own.
func Isolates() bool { return best() != noNamespaces }

// boxes are those that have not ended.
var boxes = struct {
	sync.Mutex
	all map[*Box]bool
}{all: map[*Box]bool{}}

// Box holds one program, which ends with all that it started when the Box is stopped or this process dies.
type Box struct {
	keeper *exec.Cmd
	ended  chan struct{}
	// status is set once ended is closed.
	status string

	asking  sync.Mutex
	control *net.UnixConn
}

// New makes an empty Box.
func New(o Options) (*Box, error) { return open(best(), o) }

func open(level isolation, o Options) (*Box, error) {
	b, err := startKeeper(level, o)
	if err != nil {
		return nil, fmt.Errorf("starting a sandbox: %w", err)
	}
	if _, err := b.ask(request{Prepare: &preparation{Folder: o.Folder, Namespaces: level != noNamespaces, HostNetwork: o.HostNetwork}}); err != nil {
		b.Stop()
		return nil, fmt.Errorf("preparing a sandbox: %w", err)
	}
	return b, nil
}

func startKeeper(level isolation, o Options) (*Box, error) {
	boxes.Lock()
	defer boxes.Unlock()
	self, err := ownProgram()
	if err != nil {
		return nil, err
	}
	control, theirControl, err := socketPair()
	if err != nil {
		return nil, err
	}
	status, theirStatus, err := os.Pipe()
	defer func() { _, _ = theirControl.Close(), theirStatus.Close() }()
	b := &Box{control: control, ended: make(chan struct{}), keeper: &exec.Cmd{
		Path: self, Args: []string{keeperName}, Env: Environment(o.Folder), SysProcAttr: attributes(level, o.HostNetwork),
		Stdout: o.Output, Stderr: o.Output, ExtraFiles: []*os.File{theirControl, theirStatus},
		WaitDelay: time.Second, // without namespaces, a process that got away may hold the output open
	}}
	if err == nil {
		err = b.keeper.Start()
	}
	if err != nil {
		_, _ = control.Close(), status.Close()
		return nil, err
	}
	boxes.all[b] = true
	go func() {
		defer close(b.ended)
		text, _ := io.ReadAll(status) // there is none if the keeper was killed
		_, _ = status.Close(), b.keeper.Wait()
		if b.status = string(text); b.status == "" {
			b.status = b.keeper.ProcessState.String()
		}
	}()
	return b, nil
}

func socketPair() (ours *net.UnixConn, theirs *os.File, _ error) {
	// macOS cannot make them close-on-exec in one step.
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs = os.NewFile(uintptr(pair[1]), "control")
	conn, err := adopt(os.NewFile(uintptr(pair[0]), "control"), net.FileConn)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

// adopt turns a file into the socket that it is.
func adopt[S any](file *os.File, as func(*os.File) (S, error)) (S, error) {
	defer func() { _ = file.Close() }()
	return as(file)
}

// ask returns the socket that the keeper made for r, if it made one.
func (b *Box) ask(r request) (*os.File, error) {
	b.asking.Lock()
	defer b.asking.Unlock()
	if err := json.NewEncoder(b.control).Encode(r); err != nil {
		return nil, err
	}
	text, rights := make([]byte, maxAnswer), make([]byte, syscall.CmsgSpace(4))
	n, m, _, _, err := b.control.ReadMsgUnix(text, rights)
	var a answer
	if err == nil {
		err = json.Unmarshal(text[:n], &a)
	}
	switch {
	case err != nil:
		return nil, err
	case a.Refused:
		return nil, syscall.ECONNREFUSED
	case a.Error != "":
		return nil, errors.New(a.Error)
	case m == 0:
		return nil, nil
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:m])
	if err != nil {
		return nil, err
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fds[0]), "socket"), nil
}

// Listen opens a free port on the Box's loopback.
func (b *Box) Listen() (net.Listener, error) {
	file, err := b.ask(request{Listen: true})
	if err != nil {
		return nil, err
	}
	return adopt(file, net.FileListener)
}

// Dial connects to a port on the Box's loopback.
func (b *Box) Dial(port int) (net.Conn, error) {
	file, err := b.ask(request{Dial: port})
	if err != nil {
		return nil, fmt.Errorf("dialling port %d: %w", port, err)
	}
	return adopt(file, net.FileConn)
}

// Run starts the Box's one program. When that ends, so does the Box.
func (b *Box) Run(p Program) error {
	_, err := b.ask(request{Run: &p})
	return err
}

// Pid is the ID of the program's parent, whose first thread started it.
func (b *Box) Pid() int { return b.keeper.Process.Pid }

// Wait returns once the Box has ended and its output is written. It says how the program ended, as os.ProcessState does.
func (b *Box) Wait() string {
	<-b.ended
	boxes.Lock()
	defer boxes.Unlock()
	delete(boxes.all, b)
	return b.status
}

// Stop kills everything in the Box without warning, and waits for that.
func (b *Box) Stop() {
	b.end()
	b.Wait()
}

func (b *Box) end() {
	_ = b.control.Close()
	select {
	case <-b.ended:
	case <-time.After(10 * time.Second): // something has stopped the keeper
		_ = b.keeper.Process.Kill()
	}
}

// Shutdown ends every Box, for a program that is about to exit. From then on New and Wait never
// return, so that no run goes on to blame the operator for its end.
func Shutdown() {
	boxes.Lock()
	for b := range boxes.all {
		b.end()
	}
}
