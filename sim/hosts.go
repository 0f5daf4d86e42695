package sim

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/inprocess"
	"github.com/settle/settle/sim/internal/host/lockstep"
	"github.com/settle/settle/sim/internal/host/lockstep/build"
	"github.com/settle/settle/sim/internal/host/realtime"
)

// Traits say what can be counted on, whichever way an operator runs.
type Traits struct {
	// Repeatable is true if the seed decides the operator's schedule.
	Repeatable bool
	// OwnProcess is true if each start of the operator is a new process.
	OwnProcess bool
	// LongestWait is the real time that a run may spend waiting for the operator to be idle.
	LongestWait time.Duration
}

// hosting is one way to run an operator.
type hosting struct {
	Traits
	// prepare runs before the simulation, in real time. It returns the program that it built, if any.
	prepare func() (string, error)
	start   func(*host.Life) host.Host
}

// hostings returns one for each field of o that says how it runs. Only this function tells the hosts apart.
func (o Operator) hostings() (all []hosting) {
	if o.Setup != nil {
		all = append(all, o.inProcess())
	}
	if o.Main != nil {
		all = append(all, o.Main.hosting())
	}
	if o.Command != nil {
		all = append(all, o.Command.hosting())
	}
	return all
}

// Traits returns those of the way in which o runs.
func (o Operator) Traits() Traits {
	if all := o.hostings(); len(all) == 1 {
		return all[0].Traits
	}
	return Traits{}
}

// Prepare checks o and, if it has a Main, builds that and returns the program's file. Start calls it.
// It builds once in a process and in those that it starts, and prints its progress to standard error.
func (o Operator) Prepare() (program string, _ error) {
	all := o.hostings()
	if len(all) != 1 {
		return "", errors.New("the Operator needs one of a Setup function, a Main and a Command")
	}
	return all[0].prepare()
}

func (o Operator) inProcess() hosting {
	operator := inprocess.Operator{
		Scheme: o.Scheme, Setup: o.Setup, Options: o.Options, Client: o.Client, Interleave: o.Interleave,
		ModelsExec: o.Application.Exec != nil, ModelsHTTP: o.Application.HTTP != nil,
	}
	prepare := func() (string, error) { return "", nil }
	return hosting{Traits{Repeatable: true}, prepare, func(life *host.Life) host.Host { return inprocess.New(life, operator) }}
}

func (m Main) hosting() hosting {
	options := build.Options{Cover: m.Cover, Debug: m.Debug != nil}
	prepare := func() (string, error) {
		secrets.LearnEnvironment(m.Env)
		secrets.LearnCommand(m.Args)
		program, err := build.Main(m.Dir, options, os.Stderr)
		return program.File, cmp.Or(err, program.StartCounting())
	}
	return hosting{Traits{Repeatable: true, OwnProcess: true}, prepare, func(life *host.Life) host.Host {
		program, _ := build.Main(m.Dir, options, os.Stderr) // prepare has built it
		return lockstep.New(life, lockstep.Options{Program: program, Args: m.Args, Env: m.Env, Files: m.Files, Certificates: m.Certificates, Started: m.Debug})
	}}
}

func (c Command) hosting() hosting {
	options := realtime.Options{Args: c.Args, Env: c.Env, Dir: c.Dir, HostNetwork: c.HostNetwork, WebhookPort: c.WebhookPort, Quiet: c.Quiet, Confirm: c.Confirm}
	prepare := func() (string, error) {
		if len(c.Args) == 0 {
			return "", errors.New("the Operator's Command has no Args")
		}
		secrets.LearnEnvironment(c.Env)
		secrets.LearnCommand(c.Args)
		return "", nil
	}
	return hosting{Traits{OwnProcess: true, LongestWait: options.LongestWait()}, prepare, func(life *host.Life) host.Host { return realtime.New(life, options) }}
}
