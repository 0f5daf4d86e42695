// Package ordered makes informer caches list in an order that the seed decides.
// Their own order is a Go map's, which would decide ties differently in each run.
package ordered

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"

	"k8s.io/client-go/tools/cache"
)

// Indexer is a cache.Indexer that lists in the seed's order.
type Indexer struct {
	cache.Indexer
	Seed uint64
}

// List returns every object.
func (x Indexer) List() []any { return x.sorted(x.Indexer.List()) }

// ByIndex returns the objects that have value in the named index.
func (x Indexer) ByIndex(name, value string) ([]any, error) {
	objects, err := x.Indexer.ByIndex(name, value)
	return x.sorted(objects), err
}

// Index returns the objects that share a value with obj in the named index.
func (x Indexer) Index(name string, obj any) ([]any, error) {
	objects, err := x.Indexer.Index(name, obj)
	return x.sorted(objects), err
}

func (x Indexer) sorted(objects []any) []any {
	slices.SortFunc(objects, func(a, b any) int { return cmp.Compare(x.rank(a), x.rank(b)) })
	return objects
}

func (x Indexer) rank(obj any) uint64 {
	key, _ := cache.MetaNamespaceKeyFunc(obj) // it was stored under this key
	sum := fnv.New64a()
	_, _ = sum.Write(strconv.AppendUint([]byte(key), x.Seed, 36))
	return sum.Sum64()
}
