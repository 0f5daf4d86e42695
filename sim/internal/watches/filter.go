package watches

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// filter picks the objects that a watch is about.
type filter struct {
	resource  schema.GroupVersionResource
	stored    schema.GroupResource
	namespace string
	labels    labels.Selector
	fields    fields.Selector
	key       string
}

// irregularFields are the selectable fields that are stored under another path, or not as text.
var irregularFields = map[string]struct{ path, unset string }{
	"events source":                {path: "source.component"},
	"jobs.batch status.successful": {path: "status.succeeded", unset: "0"},
	"nodes spec.unschedulable":     {unset: "false"},
	"pods spec.hostNetwork":        {unset: "false"},
}

func newFilter(r Request) (f filter, err error) {
	f = filter{resource: r.Resource, stored: Stored(r.Resource.GroupResource()), namespace: r.Namespace}
	if f.labels, err = labels.Parse(r.Query.Get("labelSelector")); err != nil {
		return f, err
	}
	if f.fields, err = fields.ParseSelector(r.Query.Get("fieldSelector")); err != nil {
		return f, err
	}
	f.key = fmt.Sprintln(r.Resource, r.Namespace, f.labels, f.fields, r.Accept)
	return f, nil
}

func (f filter) matches(o client.Object) bool {
	if !f.labels.Matches(labels.Set(o.GetLabels())) {
		return false
	}
	if f.fields.Empty() {
		return true
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	if err != nil {
		return false
	}
	values := fields.Set{}
	for _, r := range f.fields.Requirements() {
		field := irregularFields[f.resource.GroupResource().String()+" "+r.Field]
		values[r.Field] = field.unset
		if value, found, _ := unstructured.NestedFieldNoCopy(content, strings.Split(cmp.Or(field.path, r.Field), ".")...); found {
			values[r.Field] = fmt.Sprint(value)
		}
	}
	return f.fields.Matches(values)
}
