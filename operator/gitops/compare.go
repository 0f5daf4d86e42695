package gitops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	localServer = "https://kubernetes.default.svc"
	localName   = "in-cluster"
)

// resource is one child, as rendered and as found.
type resource struct {
	kind kind
	ref  v1alpha1.ResourceRef
	wave int64
	// manifest is nil for a leftover, which the source no longer renders.
	manifest *unstructured.Unstructured
	// live is nil for a missing child.
	live client.Object
	// ignored holds the JSON pointers of ignoreDifferences that apply.
	ignored []string
	differs bool
}

func (res resource) is(other resource) bool { return res.ref == other.ref }
func (res resource) leftover() bool         { return res.manifest == nil }
func (res resource) key() client.ObjectKey {
	return client.ObjectKey{Namespace: res.ref.Namespace, Name: res.ref.Name}
}
func (res resource) String() string { return res.ref.Kind + " " + res.key().String() }

func applyOrder(a, b resource) int {
	return cmp.Or(
		cmp.Compare(a.wave, b.wave),
		cmp.Compare(rank(a.kind.GroupVersionKind), rank(b.kind.GroupVersionKind)),
		cmp.Compare(a.ref.Name, b.ref.Name),
		cmp.Compare(a.ref.Namespace, b.ref.Namespace),
	)
}

// comparison sets a rendering against the cluster. Leftovers follow the rendered resources.
type comparison struct {
	rendering
	// refusal, when set, is why no comparison could be made.
	refusal *refusal
	// namespaceMissing is true if the destination namespace is to be created.
	namespaceMissing bool
}

func (c *comparison) differing() []resource {
	return slices.DeleteFunc(slices.Clone(c.resources), func(res resource) bool { return !res.differs })
}

// compare fails only for a temporary cause.
func (r *reconciler) compare(ctx context.Context, from view, app *v1alpha1.Application) (*comparison, error) {
	c := &comparison{}
	err := validate(app.Spec)
	if err == nil {
		c.rendering, err = r.render(ctx, from.repository, app)
	}
	if err == nil {
		c.namespaceMissing, err = checkNamespaces(ctx, from, app, c.resources)
	}
	if err == nil {
		err = r.observe(ctx, from, app, c)
	}
	if refused := asRefusal(err); refused != nil {
		return &comparison{refusal: refused}, nil
	}
	return c, err
}

func validate(spec v1alpha1.ApplicationSpec) error {
	sources := sourcesOf(spec.Source, spec.Sources)
	switch destination := spec.Destination; {
	case len(sources) == 0:
		return refuse(v1alpha1.InvalidSpecError, "spec.source or spec.sources is required")
	case slices.ContainsFunc(sources, func(s v1alpha1.Source) bool { return s.RepoURL == "" }):
		return refuse(v1alpha1.InvalidSpecError, "every source needs a repoURL")
	case (destination.Server == "") == (destination.Name == ""):
		return refuse(v1alpha1.InvalidSpecError, "spec.destination needs either a server or a name")
	case destination.Server != localServer && destination.Name != localName:
		return refuse(v1alpha1.InvalidSpecError, "spec.destination: unknown cluster %q: only server %s or name %s is served",
			destination.Server+destination.Name, localServer, localName)
	}
	if _, err := parseBackoff(retryOf(spec).Backoff); err != nil {
		return refuse(v1alpha1.InvalidSpecError, "spec.syncPolicy.retry.backoff: %v", err)
	}
	return nil
}

// checkNamespaces refuses resources that have nowhere to go, since no retry would help them.
func checkNamespaces(ctx context.Context, from view, app *v1alpha1.Application, resources []resource) (create bool, err error) {
	options := policyOf(app.Spec).SyncOptions
	if app.Operation != nil && app.Operation.Sync != nil {
		options = slices.Concat(options, app.Operation.Sync.SyncOptions)
	}
	checked := map[string]bool{app.Namespace: true}
	for _, res := range resources {
		name := res.ref.Namespace
		if checked[name] {
			continue
		}
		checked[name] = true
		var namespace corev1.Namespace
		switch err := from.Get(ctx, client.ObjectKey{Name: name}, &namespace); {
		case apierrors.IsNotFound(err) && name == app.Spec.Destination.Namespace && slices.Contains(options, optionCreateNamespace):
			create = true
		case apierrors.IsNotFound(err):
			return false, refuse(v1alpha1.InvalidSpecError, "namespace %q does not exist", name)
		case err != nil:
			return false, fmt.Errorf("reading namespace %s: %w", name, err)
		case namespace.DeletionTimestamp != nil:
			return false, refuse(v1alpha1.InvalidSpecError, "namespace %q is being deleted", name)
		}
	}
	return create, nil
}

// observe adds the live side to c.
func (r *reconciler) observe(ctx context.Context, from view, app *v1alpha1.Application, c *comparison) error {
	key := client.ObjectKeyFromObject(app)
	for i := range c.resources {
		res := &c.resources[i]
		var err error
		if res.live, err = res.kind.get(ctx, from, res.key()); err != nil {
			return fmt.Errorf("reading %s: %w", res, err)
		}
		if err := r.checkUnclaimed(ctx, key, *res); err != nil {
			return err
		}
		res.ignored = ignoredPointers(app.Spec.IgnoreDifferences, res.ref)
		res.differs = r.differs(ctx, key, *res)
	}
	leftovers, err := r.leftovers(ctx, from, key, c.resources)
	c.resources = append(c.resources, leftovers...)
	return err
}

// checkUnclaimed keeps two Applications from fighting over one object.
func (r *reconciler) checkUnclaimed(ctx context.Context, app client.ObjectKey, res resource) error {
	if res.live == nil {
		return nil
	}
	owner, tracked := res.kind.owner(res.live)
	if !tracked || owner == app {
		return nil
	}
	if err := r.cached.Get(ctx, owner, &v1alpha1.Application{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	return refuse(v1alpha1.ComparisonError, "%s is part of Application %s", res, owner)
}

// leftovers returns the children, in any namespace, that are not rendered, in the order of deleting.
func (r *reconciler) leftovers(ctx context.Context, from view, app client.ObjectKey, rendered []resource) ([]resource, error) {
	var candidates []resource
	for _, k := range kinds {
		if r.defects[pruneMissesKinds] && !slices.ContainsFunc(rendered, func(res resource) bool { return res.ref.Kind == k.Kind }) {
			continue
		}
		children, err := k.children(ctx, r.cached, app, client.MatchingFields{ownerIndex: app.String()})
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, children...)
	}
	var leftovers []resource
	for _, res := range inDeleteOrder(candidates) {
		if slices.ContainsFunc(rendered, res.is) {
			continue
		}
		var err error
		if res.live, err = res.kind.get(ctx, from, res.key()); err != nil {
			return nil, fmt.Errorf("reading %s: %w", res, err)
		}
		if res.live != nil && res.kind.isChild(app, res.live) {
			res.differs = true
			leftovers = append(leftovers, res)
		}
	}
	return leftovers, nil
}

func inDeleteOrder(resources []resource) []resource {
	slices.SortStableFunc(resources, func(a, b resource) int { return applyOrder(b, a) })
	return resources
}
