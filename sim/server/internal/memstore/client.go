package memstore

import (
	"context"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Client returns the store in the form that etcd3.New takes. Only the calls
// which that package makes are there.
func (s *Store) Client() *kubernetes.Client {
	client := clientv3.NewCtxClient(context.Background())
	client.KV, client.Watcher, client.Lease = ranges{store: s}, watcher{s}, leases{}
	return &kubernetes.Client{Client: client, Kubernetes: s}
}

type ranges struct {
	clientv3.KV
	store *Store
}

func (r ranges) Get(_ context.Context, key string, opts ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	op := clientv3.OpGet(key, opts...)
	list, err := r.store.read(spanOf(op), op.Rev(), op.Limit())
	if err != nil {
		return nil, err
	}
	return &clientv3.GetResponse{Header: header(list.Revision), Kvs: list.Kvs, Count: list.Count, More: int64(len(list.Kvs)) < list.Count}, nil
}

// GetStream answers as an older etcd does, which makes the caller read in pages.
func (ranges) GetStream(context.Context, string, ...clientv3.OpOption) (clientv3.GetStreamChan, error) {
	return nil, status.Error(codes.Unimplemented, "the memory store does not stream ranges")
}

type leases struct{ clientv3.Lease }

func (leases) Grant(_ context.Context, ttl int64) (*clientv3.LeaseGrantResponse, error) {
	return &clientv3.LeaseGrantResponse{ID: 1, TTL: ttl}, nil
}

func header(revision int64) *etcdserverpb.ResponseHeader {
	return &etcdserverpb.ResponseHeader{Revision: revision}
}
