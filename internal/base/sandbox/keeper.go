//go:build unix

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
)

// The keeper is this program again, started under keeperName as the first process of a Box. Only from
// in there can sockets be made in the Box's network, so it makes them and hands them out.
const (
	keeperName              = "settle-sandbox"
	controlFile, statusFile = 3, 4
	maxAnswer               = 8 << 10
)

// request has exactly one field set.
type request struct {
	Prepare *preparation
	Listen  bool
	Dial    int
	Run     *Program
}

type preparation struct {
	Folder                  string
	Namespaces, HostNetwork bool
}

type answer struct {
	Error   string
	Refused bool
}

// This takes over before main or any test runs. It also keeps the keeper on its first thread.
func init() {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		new(keeper).serve()
	}
}

type keeper struct {
	folder  string
	program *exec.Cmd
	// ending is taken for good by whoever ends the Box.
	ending sync.Mutex
}

func (k *keeper) serve() {
	// These are meant for the program, which shares the keeper's group. Ignoring them would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	syscall.CloseOnExec(statusFile)
	conn, err := adopt(os.NewFile(controlFile, "control"), net.FileConn)
	if err != nil {
		os.Exit(1)
	}
	for in := json.NewDecoder(conn); ; {
		var r request
		if in.Decode(&r) != nil {
			k.end("signal: killed")
		}
		socket, err := k.do(r)
		var a answer
		var rights []byte
		if err != nil {
			a = answer{fmt.Sprintf("%.1000s", err), errors.Is(err, syscall.ECONNREFUSED)}
		} else if socket != nil {
			rights = syscall.UnixRights(int(socket.Fd()))
		}
		text, _ := json.Marshal(a)
		_, _, _ = conn.(*net.UnixConn).WriteMsgUnix(text, rights, nil) // if nobody hears, the next read fails
		_ = socket.Close()
		if r.Run != nil && err == nil {
			go k.reap()
		}
	}
}

func (k *keeper) do(r request) (*os.File, error) {
	loopback := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: r.Dial}
	switch {
	case r.Prepare != nil:
		k.folder = r.Prepare.Folder
		return nil, prepare(*r.Prepare)
	case r.Run != nil:
		k.program = exec.Command(r.Run.Args[0], r.Run.Args[1:]...)
		k.program.Dir, k.program.Env, k.program.Stdout, k.program.Stderr = r.Run.Dir, r.Run.Env, os.Stdout, os.Stderr
		return nil, k.program.Start()
	case r.Listen:
		return fileOf(net.ListenTCP("tcp4", loopback))
	}
	return fileOf(net.DialTCP("tcp4", nil, loopback))
}

func fileOf(socket interface {
	File() (*os.File, error)
	Close() error
}, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	defer func() { _ = socket.Close() }()
	return socket.File()
}

// reap collects orphans until the program itself ends.
func (k *keeper) reap() {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid != k.program.Process.Pid:
		case status.Signaled():
			k.end("signal: " + status.Signal().String())
		default:
			k.end(fmt.Sprint("exit status ", status.ExitStatus()))
		}
	}
}

// end does not return.
func (k *keeper) end(status string) {
	k.ending.Lock()
	killDescendants()
	_ = os.RemoveAll(k.folder)
	_, _ = syscall.Write(statusFile, []byte(status))
	// The keeper leads its own group. Where orphans cannot be found, this takes those that stayed in it.
	if os.Getpid() != 1 {
		_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	}
	syscall.Exit(0)
}
