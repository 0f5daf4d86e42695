package envtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stored"
)

// journal follows etcd, which alone has the writes to all kinds in one order.
type journal struct {
	etcd   *clientv3.Client
	events clientv3.WatchChan
	clock  *clock

	mu       sync.Mutex
	revision int64
	changes  []server.Change
	// originals has the earlier value, or nil, of each key written since the last undo.
	originals map[string][]byte
	due       chores
}

// chores is the work that writes have left for before their request returns.
type chores struct {
	accounts []string // namespaces without a default ServiceAccount
	// written has the revision of the latest write to each resource.
	written map[schema.GroupResource]int64
}

// Keys below these prefixes are the server's own. Its allocations are undone
// with the Services that hold them, and the rest is left alone.
var (
	allocations  = []string{"ranges/", "ipaddresses/"}
	housekeeping = []string{
		"masterleases/", "peerserverleases/", "servicecidrs/", "flowschemas/", "prioritylevelconfigurations/",
		"leases/kube-system/apiserver-", "leases/kube-system/kube-apiserver-",
		"configmaps/kube-system/extension-apiserver-authentication", "configmaps/kube-system/kube-apiserver-legacy-",
	}
)

func below(key string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, stored.Prefix+prefix) })
}

func openJournal(ctx context.Context, endpoint string) (*journal, error) {
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	j := &journal{etcd: etcd, clock: &clock{}, originals: map[string][]byte{}}
	if j.revision, err = j.latest(ctx); err != nil {
		return nil, errors.Join(err, etcd.Close())
	}
	j.events = etcd.Watch(etcd.Ctx(), "", clientv3.WithPrefix(), clientv3.WithPrevKV(), clientv3.WithRev(j.revision+1))
	return j, nil
}

func (j *journal) close() error { return j.etcd.Close() }

func (j *journal) latest(ctx context.Context) (int64, error) {
	response, err := j.etcd.Get(ctx, "revision")
	if err != nil {
		return 0, fmt.Errorf("reading etcd: %w", err)
	}
	return response.Header.Revision, nil
}

// catchUp reads every write made so far.
func (j *journal) catchUp(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	latest, err := j.latest(ctx)
	for err == nil && j.revision < latest {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case response, open := <-j.events:
			if !open || response.Err() != nil {
				return errors.Join(errors.New("the watch on etcd has ended"), response.Err())
			}
			for _, event := range response.Events {
				j.revision = event.Kv.ModRevision
				err = errors.Join(err, j.record(event))
			}
		}
	}
	return err
}

func (j *journal) record(event *clientv3.Event) error {
	key := string(event.Kv.Key)
	if !strings.HasPrefix(key, stored.Prefix) || below(key, housekeeping) {
		return nil
	}
	if below(key, allocations) {
		j.remember(key, event)
		return nil
	}
	change, err := stored.Change(event)
	if err != nil {
		return err
	}
	if change.Object.GetLabels()["kube-aggregator.kubernetes.io/automanaged"] != "" {
		return nil
	}
	if !strings.HasPrefix(key, stored.CRDPrefix) {
		j.remember(key, event)
	}
	if notice, ok := change.Object.(*corev1.Event); ok && strings.HasSuffix(notice.ReportingController, "allocator-repair-controller") {
		return nil
	}
	j.clock.observe(change)
	j.changes = append(j.changes, change)
	if namespace := install.NeedsAccount(change); namespace != "" {
		j.due.accounts = append(j.due.accounts, namespace)
	}
	if j.due.written == nil {
		j.due.written = map[schema.GroupResource]int64{}
	}
	j.due.written[change.Resource.GroupResource()] = event.Kv.ModRevision
	return nil
}

func (j *journal) remember(key string, event *clientv3.Event) {
	if _, known := j.originals[key]; !known {
		j.originals[key] = event.PrevKv.GetValue()
	}
}

// undo writes back to etcd what it held before the run, CRDs aside, and returns the keys.
func (j *journal) undo(ctx context.Context) ([]string, error) {
	if err := j.catchUp(ctx); err != nil {
		return nil, err
	}
	j.mu.Lock()
	originals := maps.Clone(j.originals)
	j.mu.Unlock()
	keys := slices.Sorted(maps.Keys(originals))
	// Backwards, a Service goes before its address, which the server would otherwise repair.
	for _, key := range slices.Backward(keys) {
		op := clientv3.OpDelete(key)
		if value := originals[key]; value != nil {
			op = clientv3.OpPut(key, string(value))
		}
		if _, err := j.etcd.Do(ctx, op); err != nil {
			return nil, fmt.Errorf("emptying etcd: %w", err)
		}
	}
	err := j.catchUp(ctx)
	j.mu.Lock()
	defer j.mu.Unlock()
	clear(j.originals)
	j.due.accounts = nil
	return keys, err
}

// announce writes a key again as it is, and shows that as its creation.
func (j *journal) announce(ctx context.Context, key string) error {
	current, err := j.etcd.Get(ctx, key)
	if err != nil || len(current.Kvs) == 0 {
		return errors.Join(fmt.Errorf("reading %s from etcd", key), err)
	}
	put, err := j.etcd.Put(ctx, key, string(current.Kvs[0].Value))
	if err == nil {
		err = j.catchUp(ctx)
	}
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for i, change := range j.changes {
		if change.Object.GetResourceVersion() == fmt.Sprint(put.Header.Revision) {
			j.changes[i].Type = watch.Added
			j.clock.observe(j.changes[i])
		}
	}
	return nil
}

func (j *journal) takeChanges() []server.Change {
	j.mu.Lock()
	defer j.mu.Unlock()
	changes := j.changes
	j.changes = nil
	return changes
}

func (j *journal) takeChores() chores {
	j.mu.Lock()
	defer j.mu.Unlock()
	due := j.due
	j.due = chores{}
	return due
}
