//go:build unix

package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// group is a process group led by a shell that waits on a pipe from this
// program. However this program dies, the pipe closes and the shell kills the group.
type group struct{ leader *exec.Cmd }

func newGroup(folder string) (*group, error) {
	leader := exec.Command("/bin/sh", "-c", `read -r line; rm -rf "$1"; kill -s KILL 0`, "sh", folder)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	return &group{leader}, nil
}

func (g *group) join(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
}

// kill also names the operator itself, which may have left the group.
func (g *group) kill(operator *exec.Cmd) {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	if operator != nil {
		_ = operator.Process.Kill()
	}
	_ = g.leader.Wait()
}

// lockPort makes this user's simulations take turns at a port that an operator
// insists on. Closing the file ends the turn.
func lockPort(port int, waiting func()) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(os.TempDir(), fmt.Sprintf("settle-%d-port-%d.lock", os.Getuid(), port)), os.O_CREATE|os.O_RDONLY|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	// Without this pause a worker that has just had its turn would always take the next.
	const poll = 10 * time.Millisecond
	for {
		time.Sleep(poll)
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			return file, err
		}
		waiting()
	}
}
