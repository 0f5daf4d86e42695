//go:build unix && !linux

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

var levels []isolation

func ownProgram() (string, error) { return os.Executable() }

func attributes(isolation, bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func prepare(preparation) error { return nil }

// killDescendants misses a process that has both left the keeper's group and lost its parent.
func killDescendants() {
	list, _ := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=").Output() // the keeper may reap it first
	children := map[int][]int{}
	for line := range strings.Lines(string(list)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	for todo := children[os.Getpid()]; len(todo) > 0; todo = append(todo[1:], children[todo[0]]...) {
		_ = syscall.Kill(todo[0], syscall.SIGKILL)
	}
}
