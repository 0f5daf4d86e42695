package embedded

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stored"
)

// ledger sees each write as it is stored, and keeps what follows from it.
type ledger struct {
	mirrors *mirrors
	// ruleWrites counts the writes to what admission and authorization may read.
	ruleWrites atomic.Int64
	crdWrites  atomic.Int64

	mu  sync.Mutex
	err error
	// changes and their keys are those that nobody has taken yet.
	changes []server.Change
	keys    []string
	// originals has the earlier value, or nil, of each key written since the
	// last reset. CRDs are not among them, since they outlive a run.
	originals map[string][]byte
	// crds has the resourceVersion of each stored CRD.
	crds map[string]string
	due  chores
}

// chores is the work that writes have left for before their request returns.
type chores struct {
	accounts []string // namespaces without a default ServiceAccount
	crds     bool
}

func newLedger(mirrors *mirrors) *ledger {
	return &ledger{mirrors: mirrors, originals: map[string][]byte{}, crds: map[string]string{}}
}

func (l *ledger) record(event *clientv3.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := string(event.Kv.Key)
	crd, isCRD := strings.CutPrefix(key, stored.CRDPrefix)
	if _, known := l.originals[key]; !known && !isCRD {
		l.originals[key] = event.PrevKv.GetValue()
	}
	change, err := stored.Change(event)
	if err != nil {
		l.err = err
		return
	}
	l.changes, l.keys = append(l.changes, change), append(l.keys, key)
	l.mirrors.apply(change)
	if mayBeRule(change) {
		l.ruleWrites.Add(1)
	}
	if namespace := install.NeedsAccount(change); namespace != "" {
		l.due.accounts = append(l.due.accounts, namespace)
	}
	if isCRD {
		l.crdWrites.Add(1)
		l.due.crds = true
		l.crds[crd] = change.Object.GetResourceVersion()
		if change.Type == watch.Deleted {
			delete(l.crds, crd)
		}
	}
}

func (l *ledger) takeChanges() ([]server.Change, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes, err := l.changes, l.err
	l.changes, l.keys, l.err = nil, nil, nil
	return changes, err
}

// pending returns the changes that nobody has taken, and their keys.
func (l *ledger) pending() ([]server.Change, []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.changes, l.keys
}

// announce turns the latest change to a key into an addition.
func (l *ledger) announce(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := len(l.keys) - 1; i >= 0; i-- {
		if l.keys[i] == key {
			l.changes[i].Type = watch.Added
			return
		}
	}
}

func (l *ledger) takeOriginals() map[string][]byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	originals := l.originals
	l.originals = map[string][]byte{}
	return originals
}

func (l *ledger) takeChores() chores {
	l.mu.Lock()
	defer l.mu.Unlock()
	due := l.due
	l.due = chores{}
	return due
}

func (l *ledger) crdVersions() map[string]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.crds)
}

// settleCRDs notes that the writes to CRDs so far have been waited for.
func (l *ledger) settleCRDs() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.due.crds = false
}
