// Package memstore keeps in memory the part of etcd that the API server's
// storage layer uses: revisions, optimistic writes, paged reads and watches.
// Leases are granted but never expire, so no key vanishes with real time.
package memstore

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
)

// Store is a key-value store with a history. Nobody may modify what it returns.
type Store struct {
	observe func(*clientv3.Event)

	mu       sync.Mutex
	revision int64
	live     map[string]*mvccpb.KeyValue
	keys     []string // of live, sorted
	// history has one event for each revision, and ends with the current one.
	history   []*clientv3.Event
	compacted int64
	watches   map[*watch]struct{}
}

var _ kubernetes.Interface = (*Store)(nil)

// New returns an empty store. It calls observe with each write before the write
// returns, in order. observe may be nil, and must not use the store.
func New(observe func(*clientv3.Event)) *Store {
	return &Store{observe: observe, revision: 1, live: map[string]*mvccpb.KeyValue{}, watches: map[*watch]struct{}{}}
}

// Put writes a key whatever it held.
func (s *Store) Put(key string, value []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(key, value)
}

// Touch gives a key, if it exists, a new revision.
func (s *Store) Touch(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current := s.live[key]; current != nil {
		s.put(key, current.Value)
	}
}

// Delete removes a key if it exists.
func (s *Store) Delete(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delete(key)
}

// Revision returns the number of the latest write.
func (s *Store) Revision() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision
}

// Compact forgets every state older than revision.
func (s *Store) Compact(revision int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.compacted = max(s.compacted, min(revision, s.revision))
	s.history = slices.Clone(s.since(s.compacted + 1))
}

// Get implements kubernetes.Interface.
func (s *Store) Get(_ context.Context, key string, opts kubernetes.GetOptions) (kubernetes.GetResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	later, err := s.after(opts.Revision)
	if err != nil {
		return kubernetes.GetResponse{}, err
	}
	for _, event := range later {
		if string(event.Kv.Key) == key {
			return kubernetes.GetResponse{KV: event.PrevKv, Revision: s.revision}, nil
		}
	}
	return kubernetes.GetResponse{KV: s.live[key], Revision: s.revision}, nil
}

// List implements kubernetes.Interface.
func (s *Store) List(_ context.Context, prefix string, opts kubernetes.ListOptions) (kubernetes.ListResponse, error) {
	return s.read(span{max(prefix, opts.Continue), clientv3.GetPrefixRangeEnd(prefix)}, opts.Revision, opts.Limit)
}

// Count implements kubernetes.Interface.
func (s *Store) Count(ctx context.Context, prefix string, _ kubernetes.CountOptions) (int64, error) {
	list, err := s.List(ctx, prefix, kubernetes.ListOptions{})
	return list.Count, err
}

// maxValue is etcd's default limit on the size of a request.
const maxValue = 3 << 19

// OptimisticPut implements kubernetes.Interface.
func (s *Store) OptimisticPut(ctx context.Context, key string, value []byte, expected int64, _ kubernetes.PutOptions) (kubernetes.PutResponse, error) {
	// A request that was given up must not write later, into another run.
	if err := ctx.Err(); err != nil {
		return kubernetes.PutResponse{}, err
	}
	if len(value) > maxValue {
		return kubernetes.PutResponse{}, rpctypes.ErrRequestTooLarge
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if current := s.live[key]; current.GetModRevision() != expected {
		return kubernetes.PutResponse{KV: current, Revision: s.revision}, nil
	}
	s.put(key, value)
	return kubernetes.PutResponse{Succeeded: true, Revision: s.revision}, nil
}

// OptimisticDelete implements kubernetes.Interface.
func (s *Store) OptimisticDelete(ctx context.Context, key string, expected int64, _ kubernetes.DeleteOptions) (kubernetes.DeleteResponse, error) {
	if err := ctx.Err(); err != nil {
		return kubernetes.DeleteResponse{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if current := s.live[key]; current.GetModRevision() != expected {
		return kubernetes.DeleteResponse{KV: current, Revision: s.revision}, nil
	}
	s.delete(key)
	return kubernetes.DeleteResponse{Succeeded: true, Revision: s.revision}, nil
}

func (s *Store) put(key string, value []byte) {
	previous := s.live[key]
	next := &mvccpb.KeyValue{Key: []byte(key), Value: value, CreateRevision: s.revision + 1, ModRevision: s.revision + 1, Version: previous.GetVersion() + 1}
	if previous != nil {
		next.CreateRevision = previous.CreateRevision
	} else {
		at, _ := slices.BinarySearch(s.keys, key)
		s.keys = slices.Insert(s.keys, at, key)
	}
	s.live[key] = next
	s.commit(&clientv3.Event{Type: clientv3.EventTypePut, Kv: next, PrevKv: previous})
}

func (s *Store) delete(key string) {
	at, found := slices.BinarySearch(s.keys, key)
	if !found {
		return
	}
	previous := s.live[key]
	s.keys = slices.Delete(s.keys, at, at+1)
	delete(s.live, key)
	s.commit(&clientv3.Event{Type: clientv3.EventTypeDelete, Kv: &mvccpb.KeyValue{Key: previous.Key, ModRevision: s.revision + 1}, PrevKv: previous})
}

func (s *Store) commit(event *clientv3.Event) {
	s.revision++
	s.history = append(s.history, event)
	if s.observe != nil {
		s.observe(event)
	}
	for w := range s.watches {
		w.offer(event)
	}
}

// since returns the remembered events from revision on.
func (s *Store) since(revision int64) []*clientv3.Event {
	count := min(max(s.revision-revision+1, 0), int64(len(s.history)))
	return s.history[int64(len(s.history))-count:]
}

// after returns the events to undo for a read at revision, where 0 is the latest.
func (s *Store) after(revision int64) ([]*clientv3.Event, error) {
	switch {
	case revision <= 0:
		return nil, nil
	case revision > s.revision:
		return nil, rpctypes.ErrFutureRev
	case revision < s.compacted:
		return nil, rpctypes.ErrCompacted
	}
	return s.since(revision + 1), nil
}

// span is the keys from start up to, but without, end.
type span struct{ start, end string }

func spanOf(op clientv3.Op) span {
	key := string(op.KeyBytes())
	if len(op.RangeBytes()) == 0 {
		return span{key, key + "\x00"}
	}
	return span{key, string(op.RangeBytes())}
}

func (r span) contains(key string) bool { return r.start <= key && key < r.end }

func (s *Store) read(keys span, revision, limit int64) (kubernetes.ListResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	later, err := s.after(revision)
	if err != nil {
		return kubernetes.ListResponse{}, err
	}
	var found []*mvccpb.KeyValue
	for at, _ := slices.BinarySearch(s.keys, keys.start); at < len(s.keys) && s.keys[at] < keys.end; at++ {
		found = append(found, s.live[s.keys[at]])
	}
	if len(later) > 0 {
		found = undo(found, keys, later)
	}
	count := int64(len(found))
	if limit > 0 && count > limit {
		found = found[:limit]
	}
	return kubernetes.ListResponse{Kvs: found, Count: count, Revision: s.revision}, nil
}

func undo(current []*mvccpb.KeyValue, keys span, events []*clientv3.Event) []*mvccpb.KeyValue {
	state := map[string]*mvccpb.KeyValue{}
	for _, kv := range current {
		state[string(kv.Key)] = kv
	}
	for _, event := range slices.Backward(events) {
		if key := string(event.Kv.Key); event.PrevKv == nil {
			delete(state, key)
		} else if keys.contains(key) {
			state[key] = event.PrevKv
		}
	}
	return slices.SortedFunc(maps.Values(state), func(a, b *mvccpb.KeyValue) int {
		return strings.Compare(string(a.Key), string(b.Key))
	})
}
