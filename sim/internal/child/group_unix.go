//go:build unix

package child

import (
	"os/exec"
	"syscall"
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
