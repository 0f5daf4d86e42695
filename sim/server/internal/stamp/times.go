// Package stamp replaces what an API server takes from the real clock and from
// chance: the times in an object, and its UID.
package stamp

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Epoch is the time shown by what a server holds before any run.
var Epoch = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

var processStart = time.Now().Truncate(time.Second)

// Mapping gives the time that replaces t, and whether there is one.
type Mapping func(t time.Time) (time.Time, bool)

// IsReal reports whether the real clock has shown t during this process.
func IsReal(t time.Time) bool {
	return !t.Before(processStart) && !t.After(time.Now())
}

// RealTo maps readings of the real clock to now.
func RealTo(now time.Time) Mapping {
	now = now.Truncate(time.Second)
	return func(t time.Time) (time.Time, bool) { return now, IsReal(t) }
}

// All maps the creation time, the managed fields and the status of an object.
func (m Mapping) All(object metav1.Object) {
	if next, ok := m(object.GetCreationTimestamp().Time); ok {
		object.SetCreationTimestamp(metav1.NewTime(next))
	}
	m.ManagedFields(object)
	m.Status(object)
}

// Status maps the times in the status of a typed object. The server writes
// none into that of a custom resource.
func (m Mapping) Status(object metav1.Object) {
	if status := reflect.ValueOf(object).Elem().FieldByName("Status"); status.IsValid() {
		m.walk(status)
	}
}

var timeType = reflect.TypeFor[metav1.Time]()

func (m Mapping) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		m.walk(v.Elem())
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() == reflect.Struct; i++ {
			m.walk(v.Index(i))
		}
	case reflect.Map:
		if v.Type().Elem() != timeType {
			return
		}
		for key, value := range v.Seq2() {
			if next, ok := m(value.Interface().(metav1.Time).Time); ok {
				v.SetMapIndex(key, reflect.ValueOf(metav1.NewTime(next)))
			}
		}
	case reflect.Struct:
		if !v.CanSet() {
			return
		}
		if v.Type() != timeType {
			for i := range v.NumField() {
				m.walk(v.Field(i))
			}
			return
		}
		t := v.Addr().Interface().(*metav1.Time)
		if next, ok := m(t.Time); ok {
			t.Time = next
		}
	}
}

// ManagedFields maps the times of the managed fields, and puts the entries back
// in the server's order, which depends on those times.
func (m Mapping) ManagedFields(object metav1.Object) {
	if custom, ok := object.(*unstructured.Unstructured); ok {
		m.customManagedFields(custom)
		return
	}
	entries, changed := object.GetManagedFields(), false
	for i, entry := range entries {
		if entry.Time == nil {
			continue
		}
		if next, ok := m(entry.Time.Time); ok {
			entries[i].Time, changed = &metav1.Time{Time: next}, true
		}
	}
	if changed {
		slices.SortFunc(entries, compareEntries)
	}
}

// ManagedAt reports whether any of the managed fields shows the time t.
func ManagedAt(object metav1.Object, t time.Time) (found bool) {
	Mapping(func(shown time.Time) (time.Time, bool) {
		found = found || shown.Equal(t)
		return shown, false
	}).ManagedFields(object)
	return found
}

// customManagedFields works on the map, as the accessors would convert every field set twice.
func (m Mapping) customManagedFields(object *unstructured.Unstructured) {
	metadata, _ := object.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	changed := false
	for _, entry := range entries {
		if t := headOf(entry).Time; t != nil {
			if next, ok := m(t.Time); ok {
				entry.(map[string]any)["time"], changed = next.UTC().Format(time.RFC3339), true
			}
		}
	}
	if changed {
		slices.SortFunc(entries, func(a, b any) int { return compareEntries(headOf(a), headOf(b)) })
	}
}

// headOf reads an entry without its field set.
func headOf(entry any) metav1.ManagedFieldsEntry {
	fields, _ := entry.(map[string]any)
	text := func(name string) string { s, _ := fields[name].(string); return s }
	head := metav1.ManagedFieldsEntry{
		Manager: text("manager"), Operation: metav1.ManagedFieldsOperationType(text("operation")),
		APIVersion: text("apiVersion"), Subresource: text("subresource"),
	}
	if t, err := time.Parse(time.RFC3339, text("time")); err == nil {
		head.Time = &metav1.Time{Time: t}
	}
	return head
}

func compareEntries(a, b metav1.ManagedFieldsEntry) int {
	seconds := func(t *metav1.Time) int64 {
		if t == nil {
			return 0
		}
		return t.Unix()
	}
	return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(seconds(a.Time), seconds(b.Time)),
		cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Subresource, b.Subresource))
}

// Deletion is when an object is due to go. The zero value is an object that stays.
type Deletion struct {
	Due   time.Time
	Grace int64
}

// DeletionOf reads the deletion timestamp and grace period of an object.
func DeletionOf(object metav1.Object) Deletion {
	var d Deletion
	if due := object.GetDeletionTimestamp(); due != nil {
		d.Due = due.Time
	}
	if grace := object.GetDeletionGracePeriodSeconds(); grace != nil {
		d.Grace = *grace
	}
	return d
}

// Next gives the deletion after a write at now that left the given grace period.
// A shorter period counts from the first request, and the time never moves later.
func (d Deletion) Next(grace int64, now time.Time) Deletion {
	now = now.Truncate(time.Second)
	if d.Due.IsZero() {
		return Deletion{now.Add(time.Duration(grace) * time.Second), grace}
	}
	if grace >= d.Grace {
		return Deletion{d.Due, grace}
	}
	due := d.Due.Add(time.Duration(grace-d.Grace) * time.Second)
	if due.Before(now) {
		due, grace = now, min(grace, 1)
	}
	if due.After(d.Due) {
		due = d.Due
	}
	return Deletion{due, grace}
}

// Apply writes the deletion into an object.
func (d Deletion) Apply(object metav1.Object) {
	object.SetDeletionTimestamp(&metav1.Time{Time: d.Due})
	if object.GetDeletionGracePeriodSeconds() != nil {
		object.SetDeletionGracePeriodSeconds(&d.Grace)
	}
}
