// Package store mirrors what the API server holds, from its ordered changes.
package store

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// Key identifies an object.
type Key struct {
	Resource        schema.GroupResource
	Namespace, Name string
}

// KeyOf returns o's key.
func KeyOf(o trace.Object) Key { return Key{o.Resource.GroupResource(), o.GetNamespace(), o.GetName()} }

// Store holds the current objects and how they came to be.
type Store struct {
	// History is every change so far.
	History []trace.Change
	objects map[Key]entry
	uids    map[types.UID]Key
	// inherited holds what is older than the run, for the resources that Inherit has been asked for.
	inherited map[schema.GroupResource][]trace.Object
}

type entry struct {
	trace.Object
	born int
}

// New returns an empty store.
func New() *Store {
	return &Store{objects: map[Key]entry{}, uids: map[types.UID]Key{}, inherited: map[schema.GroupResource][]trace.Object{}}
}

// Inherit returns the objects that the server had before the run, such as the namespace
// kube-system and the CRDs. No change tells of those, so the first call has list ask for them.
func (s *Store) Inherit(resource schema.GroupResource, list func() []trace.Object) []trace.Object {
	if _, known := s.inherited[resource]; !known {
		s.inherited[resource] = slices.DeleteFunc(list(), func(o trace.Object) bool {
			_, ofTheRun := s.objects[KeyOf(o)]
			return ofTheRun
		})
	}
	return s.inherited[resource]
}

// Apply records a change that actor's request made.
func (s *Store) Apply(c server.Change, actor string) trace.Change {
	change := trace.Change{Type: c.Type, Object: trace.Object{Object: c.Object, Resource: c.Resource, Creator: actor}}
	key, born := KeyOf(change.Object), len(s.History)
	if old, ok := s.objects[key]; ok {
		change.Old, change.Creator, born = old.Object.Object, old.Creator, old.born
	} else if c.Type != watch.Added {
		change.Old, change.Creator = c.Object, trace.Server
		for _, o := range s.inherited[key.Resource] {
			if KeyOf(o) == key {
				change.Old = o.Object
			}
		}
	}
	if c.Type == watch.Deleted {
		delete(s.objects, key)
		delete(s.uids, c.Object.GetUID())
	} else {
		s.objects[key] = entry{change.Object, born}
		s.uids[c.Object.GetUID()] = key
	}
	s.History = append(s.History, change)
	return change
}

// Get returns the object at key.
func (s *Store) Get(key Key) (trace.Object, bool) {
	e, ok := s.objects[key]
	return e.Object, ok
}

// ByUID returns the object that has uid.
func (s *Store) ByUID(uid types.UID) (trace.Object, bool) { return s.Get(s.uids[uid]) }

// All returns every object, oldest first.
func (s *Store) All() []trace.Object { return oldestFirst(slices.Collect(maps.Values(s.objects))) }

func oldestFirst(entries []entry) []trace.Object {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.born, b.born) })
	objects := make([]trace.Object, len(entries))
	for i, e := range entries {
		objects[i] = e.Object
	}
	return objects
}

// List returns the objects of one resource, oldest first.
func (s *Store) List(resource schema.GroupResource) []trace.Object {
	var entries []entry
	for key, e := range s.objects {
		if key.Resource == resource {
			entries = append(entries, e)
		}
	}
	return oldestFirst(entries)
}

// Count returns how many objects of one resource there are.
func (s *Store) Count(resource schema.GroupResource) int {
	n := 0
	for key := range s.objects {
		if key.Resource == resource {
			n++
		}
	}
	return n
}
