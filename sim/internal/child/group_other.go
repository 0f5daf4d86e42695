//go:build !unix

package child

import (
	"errors"
	"os"
	"os/exec"
)

type group struct{}

func newGroup(string) (*group, error) {
	return nil, errors.New("running an operator's binary needs Linux or macOS")
}

func (*group) join(*exec.Cmd) {}
func (*group) kill(*exec.Cmd) {}

func lockPort(int, func()) (*os.File, error) { return nil, errors.ErrUnsupported }
