package model

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	rbacclient "k8s.io/client-go/kubernetes/typed/rbac/v1"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

// bootstrapAggregates are the ClusterRoles that a server creates without rules.
var bootstrapAggregates = []string{"admin", "edit", "view"}

// Roles fills in aggregated ClusterRoles, once a run has made or bound one. Kubernetes' own
// controller would race the operator's first request, and a denied request is a finding.
type Roles struct {
	world       *guest.World
	used, stale bool
}

// NewRoles returns the aggregation of one run.
func NewRoles(h *guest.World) *Roles { return &Roles{world: h} }

// Observe notes the changes that may alter what somebody is allowed.
func (r *Roles) Observe(c trace.Change) {
	var bound rbacv1.RoleRef
	switch o := c.Object.Object.(type) {
	case *rbacv1.ClusterRole:
		r.used = r.used || o.AggregationRule != nil
		r.stale = r.used
	case *rbacv1.ClusterRoleBinding:
		bound = o.RoleRef
	case *rbacv1.RoleBinding:
		bound = o.RoleRef
	}
	// What the operator binds is for its Pods, which make no requests.
	if !r.used && c.Creator != trace.Operator && bound.Kind == "ClusterRole" && slices.Contains(bootstrapAggregates, bound.Name) {
		r.used, r.stale = true, true
	}
}

// Prepare brings the roles up to date before a request is authorized.
func (r *Roles) Prepare(string) {
	// Each write is observed, and so brings another turn for the roles that aggregate that one.
	for r.stale {
		r.stale = false
		config := r.world.Direct("clusterrole-aggregation-controller")
		config.ContentType = runtime.ContentTypeProtobuf
		roles := rbacclient.NewForConfigOrDie(config).ClusterRoles()
		all, err := roles.List(r.world.Context, metav1.ListOptions{})
		if err != nil {
			return
		}
		for _, role := range all.Items {
			if rules := aggregate(role, all.Items); !equality.Semantic.DeepEqual(rules, role.Rules) {
				role.Rules = rules
				_, _ = roles.Update(r.world.Context, &role, metav1.UpdateOptions{})
				break
			}
		}
	}
}

// aggregate returns the rules that role should have.
func aggregate(role rbacv1.ClusterRole, all []rbacv1.ClusterRole) (rules []rbacv1.PolicyRule) {
	if role.AggregationRule == nil {
		return role.Rules
	}
	for _, written := range role.AggregationRule.ClusterRoleSelectors {
		selector, _ := metav1.LabelSelectorAsSelector(&written) // the server has validated it
		for _, other := range all {
			if selector != nil && other.Name != role.Name && selector.Matches(labels.Set(other.Labels)) {
				rules = append(rules, other.Rules...)
			}
		}
	}
	// Sorted and without repeats, roles that aggregate each other come to an end.
	byText := func(a, b rbacv1.PolicyRule) int { return strings.Compare(a.String(), b.String()) }
	slices.SortFunc(rules, byText)
	return slices.CompactFunc(rules, func(a, b rbacv1.PolicyRule) bool { return byText(a, b) == 0 })
}
