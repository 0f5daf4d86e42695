// Package program has a user's program, in any language, stand in for a server.
//
// The program reads a line of JSON for each thing that a connection brings, and writes one line in answer. settle keeps the
// state, so one process serves every run, and a run cannot inherit from another.
package program

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// patience is how long the program may take over one line, in real time.
const patience = 15 * time.Second

// request is a line for the program.
type request struct {
	// Connection is a number that no other has. Address is what the operator dialled.
	Connection int    `json:"connection"`
	Address    string `json:"address"`
	// Pod is the one that takes the connection, and Peers are the others that run.
	Pod   server   `json:"pod"`
	Peers []server `json:"peers"`
	// Data is what the operator has sent and the program has not consumed. It is empty as a connection opens.
	Data []byte `json:"data"`
}

// server is a Pod or, with no name, a host outside the cluster.
type server struct {
	Name      string            `json:"name"`
	Namespace string            `json:"namespace"`
	IP        string            `json:"ip"`
	Labels    map[string]string `json:"labels"`
	State     json.RawMessage   `json:"state"`
}

// response is a line of the program's.
type response struct {
	Reply []byte `json:"reply"`
	// Rest is the end of the data, which is to come again with what follows it.
	Rest []byte `json:"rest"`
	// State, if set, replaces the Pod's.
	State json.RawMessage `json:"state"`
	Close bool            `json:"close"`
}

type exchange struct {
	request
	response
	err error
}

// Program runs on a goroutine from outside the simulation, and so on the real clock.
type Program struct {
	command, dir string
	// mu keeps each answer with its question.
	mu          sync.Mutex
	in, out     chan exchange
	connections int

	process    *exec.Cmd
	stdin      io.Writer
	stdout     *bufio.Reader
	complaints bytes.Buffer
}

// New returns the program that a shell command runs in dir. It is started when it is first needed, and is to end when its input does.
func New(command, dir string) *Program {
	p := &Program{command: command, dir: dir, in: make(chan exchange), out: make(chan exchange)}
	go func() {
		for x := range p.in {
			if x.response, x.err = p.converse(x.request); x.err != nil {
				x.err = fmt.Errorf("the program %q: %w", command, p.abandon(x.err))
			}
			p.out <- x
		}
	}()
	return p
}

func (p *Program) ask(r request) (response, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.in <- exchange{request: r}
	x := <-p.out
	return x.response, x.err
}

func (p *Program) nextConnection() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.connections++
	return p.connections
}

func (p *Program) start() (err error) {
	cmd := exec.Command("/bin/sh", "-c", p.command)
	p.complaints.Reset()
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = p.dir, &p.complaints, time.Second
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		p.process, p.stdout = cmd, bufio.NewReader(stdout)
	}
	return err
}

func (p *Program) converse(r request) (answer response, _ error) {
	if p.process == nil {
		if err := p.start(); err != nil {
			return answer, err
		}
	}
	lines, stdin, stdout := make(chan []byte, 1), p.stdin, p.stdout
	go func() {
		_ = json.NewEncoder(stdin).Encode(r) // a program that has ended gives no line either
		line, _ := stdout.ReadBytes('\n')
		lines <- line
	}()
	select {
	case <-time.After(patience):
		return answer, fmt.Errorf("it gave no answer in %v: it must write one line for each that it reads, and flush it", patience)
	case line := <-lines:
		if len(line) == 0 {
			return answer, errors.New("it has ended")
		}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&answer); err != nil {
			return answer, fmt.Errorf("its answer %.80q: %w", line, err)
		}
		return answer, nil
	}
}

// abandon ends the process, and adds its last words to cause.
func (p *Program) abandon(cause error) error {
	if p.process == nil {
		return cause
	}
	_, _ = p.process.Process.Kill(), p.process.Wait() // cause says more
	p.process = nil
	if said := strings.TrimSpace(p.complaints.String()); said != "" {
		return fmt.Errorf("%w; it last said: %s", cause, said[strings.LastIndexByte(said, '\n')+1:])
	}
	return cause
}
