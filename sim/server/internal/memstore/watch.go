package memstore

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// watch queues without bound, so that a slow reader never holds up a write.
// The store's lock guards its queue.
type watch struct {
	keys  span
	from  int64
	queue []clientv3.WatchResponse
	wake  chan struct{}
}

func (w *watch) offer(event *clientv3.Event) {
	if event.Kv.ModRevision >= w.from && w.keys.contains(string(event.Kv.Key)) {
		w.push(clientv3.WatchResponse{Header: header(event.Kv.ModRevision), Events: []*clientv3.Event{event}})
	}
}

func (w *watch) push(response clientv3.WatchResponse) {
	w.queue = append(w.queue, response)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

type watcher struct{ store *Store }

func (c watcher) Watch(ctx context.Context, key string, opts ...clientv3.OpOption) clientv3.WatchChan {
	s, op := c.store, clientv3.OpGet(key, opts...)
	out := make(chan clientv3.WatchResponse, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &watch{keys: spanOf(op), from: op.Rev(), wake: make(chan struct{}, 1)}
	if w.from == 0 {
		w.from = s.revision + 1
	}
	// The event at the compacted revision needs the state before it.
	if w.from <= s.compacted {
		out <- clientv3.WatchResponse{Header: header(s.revision), CompactRevision: s.compacted, Canceled: true}
		close(out)
		return out
	}
	for _, event := range s.since(w.from) {
		w.offer(event)
	}
	s.watches[w] = struct{}{}
	go s.deliver(ctx, w, out)
	return out
}

func (c watcher) RequestProgress(context.Context) error {
	s := c.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for w := range s.watches {
		w.push(clientv3.WatchResponse{Header: header(s.revision)})
	}
	return nil
}

func (watcher) Close() error { return nil }

func (s *Store) deliver(ctx context.Context, w *watch, out chan<- clientv3.WatchResponse) {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watches, w)
		close(out)
	}()
	for {
		select {
		case <-w.wake:
		case <-ctx.Done():
			return
		}
		s.mu.Lock()
		batch := w.queue
		w.queue = nil
		s.mu.Unlock()
		for _, response := range batch {
			select {
			case out <- response:
			case <-ctx.Done():
				return
			}
		}
	}
}
