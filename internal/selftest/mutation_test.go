package selftest

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/sim"
)

// mutation breaks a correct operator from outside, by wrapping its Manager's client and cache.
type mutation struct {
	way way
	// kind is that of the objects that it concerns.
	kind string
	// verb is create, update or delete, for a write or an event. A patch or an apply is an update.
	verb string
	// field is what an update leaves alone or drops, or where a time is stamped.
	field fieldpath.Path
}

type way string

const (
	keepField    way = "updates leave the old value of"
	dropField    way = "updates drop"
	skipWrite    way = "skips each"
	swallowError way = "swallows the error of each"
	loseEvent    way = "loses each event of a"
	stampTime    way = "stamps the time in"

	stampKey = "example.com/written-at"
)

func (m mutation) String() string {
	return strings.Join(strings.Fields(fmt.Sprint(m.kind, ": ", m.way, " ", m.verb, " ", m.field)), " ")
}

func (m mutation) applyTo(operator sim.Operator) sim.Operator {
	setup := operator.Setup
	operator.Setup = func(mgr ctrl.Manager) error {
		return setup(mutantManager{mgr, m, &mutantClient{Client: mgr.GetClient(), mutation: m, live: mgr.GetAPIReader(), made: map[client.ObjectKey]bool{}}})
	}
	return operator
}

type mutantManager struct {
	ctrl.Manager
	mutation
	client client.Client
}

func (m mutantManager) GetClient() client.Client { return m.client }
func (m mutantManager) GetCache() cache.Cache    { return mutantCache{m.Manager.GetCache(), m} }

type mutantCache struct {
	cache.Cache
	manager mutantManager
}

func (c mutantCache) GetInformer(ctx context.Context, o client.Object, options ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, o, options...)
	if m := c.manager; err == nil && m.way == loseEvent && must(m.client.GroupVersionKindFor(o)).Kind == m.kind {
		informer = deafInformer{informer, m.verb}
	}
	return informer, err
}

type deafInformer struct {
	cache.Informer
	verb string
}

func (i deafInformer) AddEventHandlerWithOptions(
	h toolscache.ResourceEventHandler, options toolscache.HandlerOptions,
) (toolscache.ResourceEventHandlerRegistration, error) {
	deaf := toolscache.ResourceEventHandlerDetailedFuncs{AddFunc: h.OnAdd, UpdateFunc: h.OnUpdate}
	if i.verb == "update" {
		deaf.UpdateFunc, deaf.DeleteFunc = nil, h.OnDelete
	}
	return i.Informer.AddEventHandlerWithOptions(deaf, options)
}

type mutantClient struct {
	client.Client
	mutation
	live client.Reader
	// made are the children that it has created. A first creation is never skipped:
	// an operator that never makes a child is one that does not want it.
	made map[client.ObjectKey]bool
}

func (c *mutantClient) Create(ctx context.Context, o client.Object, options ...client.CreateOption) error {
	return c.write(ctx, "create", (&client.CreateOptions{}).ApplyOptions(options).DryRun, o, func() error { return c.Client.Create(ctx, o, options...) })
}

func (c *mutantClient) Update(ctx context.Context, o client.Object, options ...client.UpdateOption) error {
	return c.write(ctx, "update", (&client.UpdateOptions{}).ApplyOptions(options).DryRun, o, func() error { return c.Client.Update(ctx, o, options...) })
}

func (c *mutantClient) Patch(ctx context.Context, o client.Object, patch client.Patch, options ...client.PatchOption) error {
	return c.write(ctx, "update", (&client.PatchOptions{}).ApplyOptions(options).DryRun, o, func() error { return c.Client.Patch(ctx, o, patch, options...) })
}

func (c *mutantClient) Delete(ctx context.Context, o client.Object, options ...client.DeleteOption) error {
	return c.write(ctx, "delete", (&client.DeleteOptions{}).ApplyOptions(options).DryRun, o, func() error { return c.Client.Delete(ctx, o, options...) })
}

func (c *mutantClient) Apply(ctx context.Context, applied runtime.ApplyConfiguration, options ...client.ApplyOption) error {
	o := &unstructured.Unstructured{}
	check(o.UnmarshalJSON(must(json.Marshal(applied))))
	verb := "update"
	if o.GetKind() == c.kind && c.stored(ctx, o) == nil {
		verb = "create"
	}
	return c.write(ctx, verb, nil, o, func() error { return c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(o), options...) })
}

func (c *mutantClient) stored(ctx context.Context, o client.Object) map[string]any {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(must(c.GroupVersionKindFor(o)))
	if c.live.Get(ctx, client.ObjectKeyFromObject(o), live) != nil {
		return nil
	}
	return live.Object
}

func (c *mutantClient) write(ctx context.Context, verb string, dryRun []string, o client.Object, send func() error) error {
	if len(dryRun) > 0 || must(c.GroupVersionKindFor(o)).Kind != c.kind {
		return send()
	}
	key := client.ObjectKeyFromObject(o)
	switch {
	case c.way == skipWrite && verb == c.verb && (verb != "create" || c.made[key]):
		return nil
	case c.way == keepField && verb == "update":
		old, _ := c.field.Get(c.stored(ctx, o))
		overwrite(o, c.field, old)
	case c.way == dropField && verb == "update":
		overwrite(o, c.field, nil)
	case c.way == stampTime && verb != "delete":
		overwrite(o, c.field.Key(stampKey), time.Now().Format(time.RFC3339))
	}
	err := send()
	if c.made[key] = c.made[key] || err == nil && key.Name != ""; c.way == swallowError && verb == c.verb {
		return nil
	}
	return err
}

func overwrite(o client.Object, path fieldpath.Path, value any) {
	var content map[string]any
	check(json.Unmarshal(must(json.Marshal(o)), &content))
	if path.Set(content, value) == nil {
		reflect.ValueOf(o).Elem().SetZero()
		check(json.Unmarshal(must(json.Marshal(content)), o))
	}
}
