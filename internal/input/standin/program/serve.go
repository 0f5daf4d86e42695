package program

import (
	"encoding/json"
	"net"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/settle/settle/sim"
)

// Memory is the state of the servers of one run, which all programs share.
type Memory struct {
	sim.Surroundings
	mu     sync.Mutex
	states map[string]json.RawMessage
}

// NewMemory returns one in which no server has a state yet.
func NewMemory(s sim.Surroundings) *Memory {
	return &Memory{Surroundings: s, states: map[string]json.RawMessage{}}
}

// Serve has p answer a connection.
func (m *Memory) Serve(p *Program, pod *corev1.Pod, conn net.Conn) {
	r, chunk := request{Connection: p.nextConnection(), Address: conn.LocalAddr().String(), Data: []byte{}}, make([]byte, 64<<10)
	for {
		answer, err := m.consult(p, pod, r)
		if err != nil {
			m.GiveUp(err)
			return
		}
		if len(answer.Reply) > 0 {
			_, _ = conn.Write(answer.Reply) // the next read sees a closed connection too
		}
		if answer.Close {
			return
		}
		n, err := conn.Read(chunk)
		if err != nil {
			return
		}
		r.Data = append(answer.Rest, chunk[:n]...)
	}
}

func (m *Memory) consult(p *Program, pod *corev1.Pod, r request) (response, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := r.Address
	r.Pod, r.Peers = server{State: m.states[key]}, []server{}
	for _, other := range sim.All[*corev1.Pod](m.State()) {
		s := server{other.Name, other.Namespace, other.Status.PodIP, other.Labels, m.states[sim.LifeOf(other)]}
		if pod != nil && other.UID == pod.UID {
			r.Pod, key = s, sim.LifeOf(other)
		} else if other.Status.Phase == corev1.PodRunning {
			r.Peers = append(r.Peers, s)
		}
	}
	answer, err := p.ask(r)
	if answer.State != nil {
		m.states[key] = answer.State
	}
	return answer, err
}
