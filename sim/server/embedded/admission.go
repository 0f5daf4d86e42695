package embedded

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	webhookinitializer "k8s.io/apiserver/pkg/admission/plugin/webhook/initializer"
	apiserverinstall "k8s.io/apiserver/pkg/apis/apiserver/install"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/options"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/restmapper"

	"github.com/settle/settle/sim/server/internal/stamp"
)

// admissionChain runs the stock plugins in the stock order, and lets each run turn on more.
type admissionChain struct {
	options *options.AdmissionOptions
	mirrors *mirrors
	mapper  *restmapper.DeferredDiscoveryRESTMapper
	run     *atomic.Pointer[run]
	// newPlugin starts a stock plugin that reads the given informers.
	newPlugin func(name string, informers informers.SharedInformerFactory, stop <-chan struct{}) (admission.Interface, error)

	started map[string]link
	active  atomic.Pointer[[]link]
}

// link gives the plugins to run, for a request, at one place in the order.
type link func(context.Context, admission.Attributes) ([]admission.Interface, error)

func newAdmissionChain(o *options.AdmissionOptions, c *genericserver.Config, m *mirrors, stock []admission.PluginInitializer, webhooks webhookRoute, run *atomic.Pointer[run]) (*admissionChain, error) {
	client, err := kubernetes.NewForConfig(c.LoopbackClientConfig)
	if err != nil {
		return nil, err
	}
	dynamicClient, err := dynamic.NewForConfig(c.LoopbackClientConfig)
	if err != nil {
		return nil, err
	}
	configScheme := runtime.NewScheme()
	apiserverinstall.Install(configScheme)
	configs, err := admission.ReadAdmissionConfiguration(o.RecommendedPluginOrder, o.ConfigFile, configScheme)
	if err != nil {
		return nil, err
	}
	chain := &admissionChain{options: o, mirrors: m, run: run, started: map[string]link{}}
	chain.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(client.Discovery()))
	chain.newPlugin = func(name string, informers informers.SharedInformerFactory, stop <-chan struct{}) (admission.Interface, error) {
		config, err := configs.ConfigFor(name)
		if err != nil {
			return nil, err
		}
		initializers := admission.PluginInitializers{
			initializer.NewAPIServerIDInitializer(c.APIServerID),
			initializer.New(client, dynamicClient, informers, c.Authorization.Authorizer, utilfeature.DefaultFeatureGate, c.EffectiveVersion, stop, chain.mapper),
		}
		initializers = append(append(initializers, stock...), webhookinitializer.NewPluginInitializer(webhooks.wrap, webhooks))
		return o.Plugins.InitPlugin(name, config, initializers)
	}
	return chain, chain.enable(nil)
}

// enable puts in force the plugins that the flags select, and the extra ones.
func (c *admissionChain) enable(extra []string) error {
	o := c.options
	for _, name := range extra {
		if !slices.Contains(o.RecommendedPluginOrder, name) {
			return fmt.Errorf("there is no admission plugin %q", name)
		}
	}
	var active []link
	for _, name := range o.RecommendedPluginOrder {
		off := o.DefaultOffPlugins.Has(name) || slices.Contains(o.DisablePlugins, name)
		if off && !slices.Contains(o.EnablePlugins, name) && !slices.Contains(extra, name) {
			continue
		}
		if c.started[name] == nil {
			started, err := c.start(name)
			if err != nil {
				return fmt.Errorf("admission plugin %s: %w", name, err)
			}
			c.started[name] = started
		}
		active = append(active, c.started[name])
	}
	c.active.Store(&active)
	return nil
}

// subjects names the plugins that do nothing in a namespace without an object
// of some type. They are skipped there, where they would fill a cache that
// expires in real time.
var subjects = map[string]runtime.Object{"LimitRanger": &corev1.LimitRange{}, "ResourceQuota": &corev1.ResourceQuota{}}

// configurations names the plugins that are skipped, for speed, in a cluster without an object of some type.
var configurations = map[string]runtime.Object{
	"MutatingAdmissionWebhook": &registration.MutatingWebhookConfiguration{}, "ValidatingAdmissionWebhook": &registration.ValidatingWebhookConfiguration{},
}

func (c *admissionChain) start(name string) (link, error) {
	if policies := newPolicySet(name, c); policies != nil {
		return policies.plugins, nil
	}
	plugin, err := c.newPlugin(name, c.mirrors, make(chan struct{}))
	if err != nil {
		return nil, err
	}
	plugins, subject, configuration := []admission.Interface{plugin}, c.mirrors.of(subjects[name]), c.mirrors.of(configurations[name])
	return func(_ context.Context, a admission.Attributes) ([]admission.Interface, error) {
		if subject != nil && !subject.hasAnyIn(a.GetNamespace()) || configuration != nil && configuration.isEmpty() {
			return nil, nil
		}
		return plugins, nil
	}, nil
}

func (*admissionChain) Handles(admission.Operation) bool { return true }

func (c *admissionChain) Admit(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	// This cannot wait until storage: the server compares managed fields, in
	// their order, right after admission to tell whether a write changes anything.
	if object, ok := a.GetObject().(metav1.Object); ok {
		stamp.RealTo(c.run.Load().now()).ManagedFields(object)
	}
	admit := func(plugin admission.MutationInterface) error { return plugin.Admit(ctx, a, o) }
	if err := each(ctx, c, a, admit); err != nil || !a.GetReinvocationContext().ShouldReinvoke() {
		return err
	}
	a.GetReinvocationContext().SetIsReinvoke()
	return each(ctx, c, a, admit)
}

func (c *admissionChain) Validate(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	return each(ctx, c, a, func(plugin admission.ValidationInterface) error { return plugin.Validate(ctx, a, o) })
}

func each[Phase admission.Interface](ctx context.Context, c *admissionChain, a admission.Attributes, do func(Phase) error) error {
	for _, link := range *c.active.Load() {
		plugins, err := link(ctx, a)
		if err != nil {
			return err
		}
		for _, plugin := range plugins {
			if phase, ok := plugin.(Phase); ok && plugin.Handles(a.GetOperation()) {
				if err := do(phase); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
