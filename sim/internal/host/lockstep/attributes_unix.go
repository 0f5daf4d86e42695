//go:build unix && !linux

package lockstep

import "syscall"

// attributes keep the terminal's interrupt from a process. It ends by itself once its pipes close.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
