package sandbox

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var levels = []isolation{privileged, unprivileged}

// ownProgram works even after the program's file has been replaced.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

func attributes(level isolation, hostNetwork bool) *syscall.SysProcAttr {
	a := &syscall.SysProcAttr{Setsid: true}
	if level != noNamespaces {
		if a.Cloneflags = unix.CLONE_NEWPID | unix.CLONE_NEWNS; !hostNetwork {
			a.Cloneflags |= unix.CLONE_NEWNET
		}
	}
	if level == unprivileged {
		a.Cloneflags |= unix.CLONE_NEWUSER
		a.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		a.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		a.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	}
	return a
}

func prepare(p preparation) error {
	if !p.Namespaces {
		// Orphans then become the keeper's children, whatever their group or session.
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // an emulator may lack it
		return nil
	}
	// A container may refuse a new /proc. The program then sees the machine's, but can signal nothing in it.
	if unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "") == nil {
		_ = unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	}
	if !p.HostNetwork {
		if err := raiseLoopback(); err != nil {
			return err
		}
	}
	// The program gets none of the keeper's capabilities. A kernel that fails this has no ambient ones.
	_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

// killDescendants goes on until the keeper has no child left: the children of each one that dies become its own.
func killDescendants() {
	for {
		if os.Getpid() == 1 {
			_ = syscall.Kill(-1, syscall.SIGKILL) // all of the Box's own namespace, and nothing else
		} else if !killChildren() {
			return
		}
		// Waiting could block: the one that died may have been reaped already.
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
			return
		} else if pid <= 0 {
			time.Sleep(time.Millisecond)
		}
	}
}

func killChildren() (found bool) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range stats {
		stat, _ := os.ReadFile(file) // it may be gone
		// After the name, which may hold anything, come the state and the parent.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == strconv.Itoa(os.Getpid()) {
			if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file))); err == nil {
				found = !errors.Is(syscall.Kill(pid, syscall.SIGKILL), syscall.EPERM) || found
			}
		}
	}
	return found
}
