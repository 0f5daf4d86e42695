package lockstep

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/base/scratch"
	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/internal/host/lockstep/agent"
	"github.com/settle/settle/sim/internal/host/lockstep/build"
)

const (
	// dumpFile takes what the runtime itself prints. Other output comes in messages.
	dumpFile    = "dump"
	longestDump = 4 << 20
	// memoryLimit starts a collection that the agent has not planned. That can change the schedule, so it is a last resort.
	memoryLimit = "640MiB"
)

// process is one life of the program. order and listen may be called anywhere, the rest only outside the bubble.
type process struct {
	cmd           *exec.Cmd
	root          string
	orders, turns *os.File
	say           *gob.Encoder
	hear          *gob.Decoder
	exited        chan struct{}
	once          sync.Once
	// waits counts each start and each end of a wait for a turn, so it is odd during one.
	waits atomic.Int64
	hung  atomic.Bool
}

// ending says how a process ended.
type ending struct {
	state, dump string
	hung        bool
}

func start(o Options, life *host.Life, seed uint64, now int64) (_ *process, err error) {
	p := &process{exited: make(chan struct{})}
	defer func() {
		if err != nil {
			p.release()
		}
	}()
	if p.root, err = scratch.New("main-"); err != nil {
		return nil, err
	}
	env, err := furnish(p.root, o, life.Account.Namespace)
	if err != nil {
		return nil, err
	}
	dump, errDump := os.Create(filepath.Join(p.root, dumpFile))
	turns, theirTurns, errTurns := os.Pipe()
	theirOrders, orders, errOrders := os.Pipe()
	defer func() { _, _, _ = dump.Close(), theirTurns.Close(), theirOrders.Close() }()
	p.turns, p.orders = turns, orders
	if err := errors.Join(errDump, errTurns, errOrders); err != nil {
		return nil, err
	}
	// Fd makes reads and writes block their thread, which spares each turn a trip through the poller.
	_, _ = turns.Fd(), orders.Fd()
	p.say, p.hear = gob.NewEncoder(orders), gob.NewDecoder(bufio.NewReaderSize(turns, 64<<10))

	build.Touch(o.File)
	p.cmd = exec.Command(o.File, o.Args...)
	p.cmd.Args[0] = "manager"
	p.cmd.Env = append(env, "GOMAXPROCS=1", "GOGC=off", "GOMEMLIMIT="+memoryLimit, "GOTRACEBACK=single",
		fmt.Sprint("SETTLE_LOCKSTEP_SEED=", seed), fmt.Sprint("SETTLE_LOCKSTEP_NOW=", now))
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.ExtraFiles = o.Root, dump, dump, []*os.File{theirTurns, theirOrders}
	p.cmd.SysProcAttr = attributes()
	started := make(chan error)
	go func() {
		// The signal at a parent's death comes when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err == nil {
			_ = p.cmd.Wait() // the state says more
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	go p.guard(life.Patience, life.Pulse)
	if o.Started != nil {
		o.Started(p.cmd.Process.Pid)
	}
	return p, nil
}

// order lets the process take a turn. An error means that it has ended.
func (p *process) order(order agent.Order) (agent.Turn, error) {
	if err := p.say.Encode(order); err != nil {
		return agent.Turn{}, err
	}
	return p.listen()
}

func (p *process) listen() (turn agent.Turn, _ error) {
	p.waits.Add(1)
	defer p.waits.Add(1)
	err := p.hear.Decode(&turn)
	coverage.Add(turn.Ran)
	return turn, err
}

// guard ends a process that takes longer than patience over one turn, with a dump of its stacks.
func (p *process) guard(patience time.Duration, pulse func()) {
	// Counting ticks, not time, keeps a suspended machine from looking stuck.
	const ticks, ticksToDump = 10, 3
	ticker := time.NewTicker(patience / ticks)
	defer ticker.Stop()
	for last, still := int64(0), 0; ; {
		select {
		case <-p.exited:
			return
		case <-ticker.C:
		}
		waits := p.waits.Load()
		if waits != last || waits%2 == 0 {
			last, still = waits, 0
			continue
		}
		pulse()
		switch still++; still {
		case ticks:
			p.hung.Store(true)
			_ = p.cmd.Process.Signal(syscall.SIGQUIT)
		case ticks + ticksToDump:
			_ = p.cmd.Process.Kill()
		}
	}
}

// wait is for a process that has stopped answering.
func (p *process) wait() ending {
	_ = p.orders.Close() // which ends one that still waits for an order
	<-p.exited
	end := ending{state: p.cmd.ProcessState.String(), hung: p.hung.Load()}
	if file, err := os.Open(filepath.Join(p.root, dumpFile)); err == nil {
		defer func() { _ = file.Close() }()
		dump, _ := io.ReadAll(io.LimitReader(file, longestDump)) // a part of it still explains
		end.dump = string(dump)
	}
	return end
}

// stop kills the process without warning, as a crash would.
func (p *process) stop() {
	p.once.Do(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
		p.release()
	})
}

func (p *process) release() { _, _, _ = p.orders.Close(), p.turns.Close(), os.RemoveAll(p.root) }
