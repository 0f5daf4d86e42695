package child

import (
	"errors"
	"io"
	"net"
	"syscall"
	"time"
)

// lockPort makes the simulations on one network take turns at a port that an operator insists on.
// The lock is the UDP port of the same number, which leaves no file. Closing it ends the turn.
func lockPort(port int, waiting func()) (io.Closer, error) {
	// Without this pause a worker that has just had its turn would always take the next.
	const poll, firstUnprivileged = 10 * time.Millisecond, 1024
	if port < firstUnprivileged {
		port += 60_000
	}
	for {
		time.Sleep(poll)
		lock, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		if err == nil {
			return lock, nil
		} else if !errors.Is(err, syscall.EADDRINUSE) {
			return nil, err
		}
		waiting()
	}
}

// freePorts returns ports that nothing in the process's network listens on.
func (p *Process) freePorts(n int) (ports []int, _ error) {
	for range n {
		l, err := p.box.Listen()
		if err != nil {
			return nil, err
		}
		defer func() { _ = l.Close() }() // held until all are chosen, so that they differ
		ports = append(ports, l.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
