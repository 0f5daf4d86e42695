//go:build unix

package scratch

import (
	"os/exec"
	"syscall"
)

// detach keeps the signals that end this process's group or session from cmd.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
