//go:build !unix

package scratch

import "os/exec"

func detach(*exec.Cmd) {}
