// Package fake puts controller-runtime's fake client behind the interface of a
// server. It shows which bugs a test with that client cannot see.
//
// It adds only what controllers need to run at all: UIDs, creation and deletion
// times, generations, seeded generated names, one sequence of resource versions,
// discovery, field selectors, and the scale, binding and eviction subresources.
// A write that changes nothing is not stored, or most controllers would never rest.
//
// It departs from a real server in these ways:
//   - Nothing is defaulted, validated or pruned. A Service gets no address, a Pod
//     no phase, and a Job no selector.
//   - There is no admission and no authorization. Plugins, policies and webhooks
//     are ignored, and a namespace need not exist.
//   - A delete has no grace period and no propagation policy: an object without
//     finalizers goes at once, unless it is a namespace. An eviction ignores
//     disruption budgets.
//   - Apply treats every list of a custom resource as atomic, and a custom
//     resource accepts a strategic merge patch.
//   - The versions of a custom resource differ only in apiVersion, and a CRD gets
//     no status. Only stable built-in versions are served, each stored apart.
//   - A list is never paged, and a dry run checks nothing.
//   - Answers are always JSON. There are no bootstrap objects, and no kinds that
//     are not stored, such as TokenReview.
package fake
