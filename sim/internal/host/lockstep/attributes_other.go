//go:build !unix

package lockstep

import "syscall"

// attributes is never reached: package build refuses these systems.
func attributes() *syscall.SysProcAttr { return nil }
