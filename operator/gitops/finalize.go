package gitops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

// cascadeFinalizer is set by the author of an Application, never by the operator.
const cascadeFinalizer = "resources-finalizer.argocd.argoproj.io"

func isCascadeFinalizer(name string) bool {
	return name == cascadeFinalizer || strings.HasPrefix(name, cascadeFinalizer+"/")
}

// finalize deletes the children of an Application that asks for it.
func (r *reconciler) finalize(ctx context.Context, app *v1alpha1.Application) error {
	if !slices.ContainsFunc(app.Finalizers, isCascadeFinalizer) {
		return nil
	}
	// Children are tracked by name, so they may by now belong to a successor.
	if !r.defects[staleCascade] {
		if err := r.confirm(ctx, app); err != nil {
			return err
		}
	}
	find := r.trackedChildren
	if r.defects[finalizerNeedsSource] {
		find = r.renderedChildren
	}
	children, err := find(ctx, app)
	if err != nil {
		return err
	}
	for _, res := range inDeleteOrder(children) {
		if err := deleteChild(ctx, r.client, res); err != nil {
			return fmt.Errorf("deleting %s: %w", res, err)
		}
	}
	before := app.DeepCopy()
	app.Finalizers = slices.DeleteFunc(app.Finalizers, isCascadeFinalizer)
	return r.save(ctx, before, app)
}

// trackedChildren asks the server, since the cache may lack the newest children, and then the
// cache, which also knows those that lost their label.
func (r *reconciler) trackedChildren(ctx context.Context, app *v1alpha1.Application) ([]resource, error) {
	key := client.ObjectKeyFromObject(app)
	var children []resource
	for _, k := range kinds {
		labelled, err := k.children(ctx, r.live, key, client.MatchingLabels{instanceLabel: labelValue(app.Name)})
		if err != nil {
			return nil, err
		}
		cached, err := k.children(ctx, r.cached, key, client.MatchingFields{ownerIndex: key.String()})
		if err != nil {
			return nil, err
		}
		cached = slices.DeleteFunc(cached, func(res resource) bool { return slices.ContainsFunc(labelled, res.is) })
		children = slices.Concat(children, labelled, cached)
	}
	return children, nil
}

// renderedChildren finds the children by comparing with the source that they were deployed from.
func (r *reconciler) renderedChildren(ctx context.Context, app *v1alpha1.Application) ([]resource, error) {
	c, err := r.compare(ctx, r.live, app)
	switch {
	case err != nil:
		return nil, err
	case c.refusal != nil:
		return nil, c.refusal
	case len(c.standIns) > 0 && conditionOf(app.Status, v1alpha1.StandInWarning) == nil:
		return nil, fmt.Errorf("%s: %w", c.standIns[0], errNotProvided)
	}
	return slices.DeleteFunc(c.resources, func(res resource) bool { return res.live == nil }), nil
}
