//go:build unix

package campaign

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// detach gives a worker its own session: Ctrl-C then reaches only the coordinator,
// and what the worker starts can be told by that session.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// killFamily kills a detached process and its group. Where /proc lists them, it
// also kills the session's other groups, which is where envtest puts its binaries.
func killFamily(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range stats {
		stat, _ := os.ReadFile(file)
		// After the name come the state, the parent, the group and the session.
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file))); err == nil && len(fields) > 3 && fields[3] == strconv.Itoa(p.Pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// inherited opens a pipe from the coordinator, and keeps it from this process's children.
func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "pipe")
}

// claim locks f until it is closed, and reports whether no other process has.
// A file system without locks does not stand in the way.
func claim(f *os.File) bool {
	return !errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
