// Package scratch makes temporary folders that do not outlive this process, however it ends.
package scratch

import (
	"io"
	"os"
	"os/exec"
	"sync"
)

// root holds the process's folders. A shell waits on the pipe guard, and removes root when that closes.
var root struct {
	sync.Mutex
	dir     string
	guard   io.Closer
	cleared bool
}

// New makes a folder that only the user can read. Its name starts with prefix. The caller may remove it early.
func New(prefix string) (string, error) {
	root.Lock()
	defer root.Unlock()
	if root.cleared {
		return "", os.ErrClosed
	}
	if _, err := os.Stat(root.dir); err != nil {
		if root.dir, err = os.MkdirTemp("", "settle-"); err != nil {
			return "", err
		}
		root.guard = guard(root.dir)
	}
	return os.MkdirTemp(root.dir, prefix)
}

// guard returns nil where there is no shell. Then only Clear removes dir.
func guard(dir string) io.Closer {
	shell := exec.Command("/bin/sh", "-c", `read -r line; rm -rf "$1" || { sleep 1; rm -rf "$1"; }`, "sh", dir)
	detach(shell)
	pipe, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return nil
	}
	return pipe
}

// Clear removes every folder now, for a program that is about to exit. Without it they go a moment after the exit.
func Clear() {
	root.Lock()
	defer root.Unlock()
	root.cleared = true
	_ = os.RemoveAll(root.dir) // the guard tries again
}
