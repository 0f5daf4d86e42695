package embedded

import (
	"context"
	"encoding/json"
	"reflect"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/client-go/informers/admissionregistration"
	"k8s.io/client-go/informers/internalinterfaces"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
)

// policySet applies the admission policies of one kind. The stock plugin looks
// for changes once a second and goes through policies in map order. So each
// policy gets a plugin of its own, which reads it once, when it starts.
type policySet struct {
	chain           *admissionChain
	name            string
	policy, binding runtime.Object

	mu       sync.Mutex
	writes   int64 // to policies and bindings, when current was made
	current  []admission.Interface
	compiled map[string]admission.Interface // by the content of a policy and its bindings
	stop     chan struct{}
}

// maxCompiled bounds the plugins that are kept for later runs.
const maxCompiled = 64

// newPolicySet returns nil for any other plugin.
func newPolicySet(name string, chain *admissionChain) *policySet {
	set := &policySet{chain: chain, name: name, compiled: map[string]admission.Interface{}, stop: make(chan struct{})}
	switch name {
	case "ValidatingAdmissionPolicy":
		set.policy, set.binding = &registration.ValidatingAdmissionPolicy{}, &registration.ValidatingAdmissionPolicyBinding{}
	case "MutatingAdmissionPolicy":
		set.policy, set.binding = &registration.MutatingAdmissionPolicy{}, &registration.MutatingAdmissionPolicyBinding{}
	default:
		return nil
	}
	return set
}

func (s *policySet) plugins(ctx context.Context, _ admission.Attributes) ([]admission.Interface, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	policies, bindings := s.chain.mirrors.of(s.policy), s.chain.mirrors.of(s.binding)
	writes := policies.writes.Load() + bindings.writes.Load()
	if writes == s.writes {
		return s.current, nil
	}
	if len(s.compiled) > maxCompiled {
		close(s.stop)
		s.compiled, s.stop = map[string]admission.Interface{}, make(chan struct{})
	}
	var current []admission.Interface
	for _, policy := range policies.GetIndexer().List() {
		objects := []client.Object{policy.(client.Object)}
		for _, binding := range bindings.GetIndexer().List() {
			if specOf(binding).FieldByName("PolicyName").String() == objects[0].GetName() {
				objects = append(objects, binding.(client.Object))
			}
		}
		if len(objects) == 1 {
			continue
		}
		plugin, err := s.compile(ctx, objects)
		if err != nil {
			return nil, err
		}
		current = append(current, plugin)
	}
	s.writes, s.current = writes, current
	return current, nil
}

func specOf(object any) reflect.Value { return reflect.ValueOf(object).Elem().FieldByName("Spec") }

func (s *policySet) compile(ctx context.Context, objects []client.Object) (admission.Interface, error) {
	var content []any
	for _, object := range objects {
		content = append(content, object.GetName(), specOf(object).Interface())
	}
	key, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	if plugin := s.compiled[string(key)]; plugin != nil {
		return plugin, nil
	}
	policy, bindings := newMirror(s.policy), newMirror(s.binding)
	view := policyView{s.chain.mirrors, &mirrors{byType: map[reflect.Type]*mirror{reflect.TypeOf(s.policy): policy, reflect.TypeOf(s.binding): bindings}}}
	for _, object := range objects {
		view.own.apply(server.Change{Type: watch.Added, Object: object})
	}
	plugin, err := s.chain.newPlugin(s.name, view, s.stop)
	if err != nil {
		return nil, err
	}
	// The plugin subscribes to changes once it has compiled what it found.
	if err := call.Await(ctx, s.name+" "+objects[0].GetName(), func() (bool, error) { return bindings.hasHandler(), nil }); err != nil {
		return nil, err
	}
	if mutating, ok := plugin.(admission.MutationInterface); ok {
		plugin = patientPolicy{mutating}
	}
	s.compiled[string(key)] = plugin
	return plugin, nil
}

// patientPolicy waits for the schemas that a mutating policy fetches in the
// background. Until it has them, it refuses a request before changing anything.
type patientPolicy struct{ admission.MutationInterface }

func (p patientPolicy) Admit(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	return call.Await(ctx, "the schema of "+a.GetKind().Kind, func() (bool, error) {
		err := p.MutationInterface.Admit(ctx, a, o)
		if apierrors.IsServiceUnavailable(err) {
			return false, nil
		}
		return true, err
	})
}

// policyView shows a plugin the whole cluster, but only its own policy and bindings.
type policyView struct {
	*mirrors
	own *mirrors
}

func (v policyView) Admissionregistration() admissionregistration.Interface {
	return admissionregistration.New(v, "", nil)
}

func (v policyView) InformerFor(example runtime.Object, _ internalinterfaces.NewInformerFunc) cache.SharedIndexInformer {
	if own := v.own.of(example); own != nil {
		return own
	}
	return v.of(example)
}
