package sim

import (
	"errors"
	"time"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/inprocess"
	"github.com/settle/settle/sim/internal/host/realtime"
)

// Traits say what can be counted on, whichever way an operator runs.
type Traits struct {
	// Repeatable is true if the seed decides the operator's schedule.
	Repeatable bool
	// LongestWait is the real time that a run may spend waiting for the operator to be idle.
	LongestWait time.Duration
}

// hosting is one way to run an operator.
type hosting struct {
	Traits
	// prepare runs before the simulation, in real time.
	prepare func() error
	start   func(*host.Life) host.Host
}

// hostings returns one for each field of o that says how it runs. Only this function tells the hosts apart.
func (o Operator) hostings() (all []hosting) {
	if o.Setup != nil {
		all = append(all, o.inProcess())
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

func (o Operator) check() error {
	all := o.hostings()
	if len(all) != 1 {
		return errors.New("the Operator needs either a Setup function or a Command")
	}
	return all[0].prepare()
}

func (o Operator) inProcess() hosting {
	operator := inprocess.Operator{
		Scheme: o.Scheme, Setup: o.Setup, Options: o.Options, Interleave: o.Interleave,
		ModelsExec: o.Application.Exec != nil, ModelsHTTP: o.Application.HTTP != nil,
	}
	return hosting{Traits{Repeatable: true}, func() error { return nil }, func(life *host.Life) host.Host { return inprocess.New(life, operator) }}
}

func (c Command) hosting() hosting {
	options := realtime.Options{Args: c.Args, Env: c.Env, Dir: c.Dir, WebhookPort: c.WebhookPort, Quiet: c.Quiet, Confirm: c.Confirm}
	check := func() error {
		if len(c.Args) == 0 {
			return errors.New("the Operator's Command has no Args")
		}
		return nil
	}
	return hosting{Traits{LongestWait: options.LongestWait()}, check, func(life *host.Life) host.Host { return realtime.New(life, options) }}
}
