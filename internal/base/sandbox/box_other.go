//go:build !unix

package sandbox

import (
	"errors"
	"net"
)

// Box holds one program. There is none on this system.
type Box struct{}

// New always fails.
func New(Options) (*Box, error) {
	return nil, errors.New("running an operator's binary needs Linux or macOS")
}

func Isolates() bool                       { return false }
func Shutdown()                            {}
func (*Box) Listen() (net.Listener, error) { return nil, errors.ErrUnsupported }
func (*Box) Dial(int) (net.Conn, error)    { return nil, errors.ErrUnsupported }
func (*Box) Run(Program) error             { return errors.ErrUnsupported }
func (*Box) Pid() int                      { return 0 }
func (*Box) Wait() string                  { return "" }
func (*Box) Stop()                         {}
