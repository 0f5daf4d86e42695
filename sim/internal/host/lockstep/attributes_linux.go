package lockstep

import "syscall"

// attributes keep the terminal's interrupt from a process, and end it with this one even if it spins.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
