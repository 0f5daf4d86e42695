package gitops

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/operator/gitops/api/v1alpha1"
)

const (
	optionNoValidation    = "Validate=false"
	optionReplace         = "Replace=true"
	optionCreateNamespace = "CreateNamespace=true"
	optionRespectIgnored  = "RespectIgnoreDifferences=true"
)

// syncer makes one attempt at an operation.
type syncer struct {
	*v1alpha1.SyncOperation
	client  client.Client
	live    client.Reader
	manual  bool
	results []v1alpha1.ResourceResult
}

func newSyncer(r *reconciler, operation *v1alpha1.Operation) *syncer {
	s := &syncer{SyncOperation: operation.Sync, live: r.live, manual: !operation.InitiatedBy.Automated}
	validation := client.FieldValidation(metav1.FieldValidationStrict)
	if s.has(optionNoValidation) {
		validation = metav1.FieldValidationIgnore
	}
	s.client = client.WithFieldValidation(r.client, validation)
	if s.DryRun {
		s.client = client.NewDryRunClient(s.client)
	}
	return s
}

func (s *syncer) has(option string) bool { return slices.Contains(s.SyncOptions, option) }

func (s *syncer) selects(res resource) bool {
	return len(s.Resources) == 0 || slices.ContainsFunc(s.Resources, func(ref v1alpha1.ResourceRef) bool {
		if ref.Namespace == "" {
			ref.Namespace = res.ref.Namespace
		}
		return ref == res.ref
	})
}

// run applies and then prunes. A rejected manifest gives a refusal before any child has changed.
func (s *syncer) run(ctx context.Context, app *v1alpha1.Application, c *comparison) error {
	var writes, leftovers []resource
	for _, res := range c.resources {
		switch {
		case !s.selects(res):
		case res.leftover():
			leftovers = append(leftovers, res)
		case s.DryRun && c.namespaceMissing && res.ref.Namespace == app.Spec.Destination.Namespace:
			s.note(res, "Synced", "not tried, since its namespace is yet to be created")
		case res.differs, s.manual && s.has(optionReplace), len(res.ignored) > 0 && !s.has(optionRespectIgnored):
			writes = append(writes, res)
		default:
			s.note(res, "Synced", "unchanged")
		}
	}
	if len(writes) > 0 {
		if err := s.prepare(ctx, app, c, writes); err != nil {
			return err
		}
	}
	for _, res := range writes {
		if err := s.write(ctx, s.client, res); err != nil {
			return s.fail(res, err)
		}
		s.note(res, "Synced", "applied")
	}
	for _, res := range leftovers {
		if !s.Prune {
			s.note(res, "PruneSkipped", "requires pruning")
			continue
		}
		if err := deleteChild(ctx, s.client, res); err != nil {
			return s.fail(res, err)
		}
		s.note(res, "Pruned", "pruned")
	}
	return nil
}

// prepare does what has to succeed before the first write.
func (s *syncer) prepare(ctx context.Context, app *v1alpha1.Application, c *comparison, writes []resource) error {
	if !s.has(optionNoValidation) && !s.has(optionReplace) {
		// Validation in kubectl's apply, unlike its replace, depends on being able to list CRDs.
		crds := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinitionList"}}
		if err := s.live.List(ctx, crds); err != nil {
			return s.fail(writes[0], fmt.Errorf("error validating data: failed to list CRDs: %w", err))
		}
	}
	if c.namespaceMissing {
		// It is not tracked, and so never changed or deleted: others may come to keep things in it.
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: app.Spec.Destination.Namespace}}
		if err := s.client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
			return s.fail(writes[0], fmt.Errorf("creating its namespace: %w", err))
		}
	}
	// The first write is its own trial.
	for _, res := range writes[1:] {
		if err := s.write(ctx, client.NewDryRunClient(s.client), res); err != nil {
			return s.fail(res, err)
		}
	}
	return nil
}

func (s *syncer) write(ctx context.Context, writer client.Writer, res resource) error {
	var keep []string
	if s.has(optionRespectIgnored) {
		keep = res.ignored
	}
	target := res.target(keep)
	if res.live == nil {
		return writer.Create(ctx, target)
	}
	if patch, err := res.patch(target); err == nil && !s.has(optionReplace) {
		if string(patch) == "{}" {
			return nil
		}
		// Merging a sound manifest into an edited object can give an invalid one, such as two ports
		// of one name. Replacing then succeeds; if it does not, the manifest is to blame.
		if err := writer.Patch(ctx, target.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, patch)); !isRejection(err) {
			return err
		}
	}
	target.SetResourceVersion(res.live.GetResourceVersion())
	if len(target.GetFinalizers()) == 0 {
		target.SetFinalizers(res.live.GetFinalizers())
	}
	return writer.Update(ctx, target)
}

func (s *syncer) note(res resource, status, message string) {
	s.results = append(s.results, v1alpha1.ResourceResult{
		Group: res.ref.Group, Version: res.kind.Version, Kind: res.ref.Kind, Namespace: res.ref.Namespace, Name: res.ref.Name,
		Status: status, Message: clip(message), SyncPhase: "Sync",
	})
}

func (s *syncer) fail(res resource, err error) error {
	s.note(res, "SyncFailed", err.Error())
	if isRejection(err) {
		return refuse(v1alpha1.InvalidSpecError, "the server rejects %s: %v", res, err)
	}
	return fmt.Errorf("%s failed to sync: %w", res, err)
}

// isRejection reports whether the server would give the same answer to the same request.
func isRejection(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsRequestEntityTooLargeError(err)
}

// deleteChild deletes the very object that was read, never a later one of its name.
func deleteChild(ctx context.Context, writer client.Writer, res resource) error {
	return client.IgnoreNotFound(writer.Delete(ctx, res.live,
		client.Preconditions{UID: new(res.live.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}
