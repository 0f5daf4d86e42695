//go:build !unix

package campaign

import (
	"os"
	"os/exec"
)

// Workers need inherited pipes, so here starting one fails. These let all else build.

func detach(*exec.Cmd)          {}
func killFamily(p *os.Process)  { _ = p.Kill() }
func inherited(fd int) *os.File { return os.NewFile(uintptr(fd), "pipe") }
func claim(*os.File) bool       { return true }
