package selftest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/properties/suite"
)

func TestAMissingPermissionIsAFinding(t *testing.T) {
	const rbac = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widgets}
rules: [{apiGroups: [example.com, apps], resources: [widgets, deployments], verbs: [%s]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
subjects: [{kind: ServiceAccount, namespace: system, name: widgets}]
`
	for verbs, want := range map[string]string{
		"list, watch, create, update": "pass: 1 case", "list, watch, create": "cannot update resource", "list, create, update": "cannot watch resource",
	} {
		r, text := outcomeOf(t, suiteWithRBAC(t, fmt.Sprintf(rbac, verbs)), editImage)
		if says(t, text, want); r.Finding != nil {
			says(t, text, "FAIL permitted")
		}
	}
}

func TestAggregatedRolesGrantWhatTheyGather(t *testing.T) {
	const rbac = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: gathered}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "yes"}}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: part, labels: {%s}}
rules: [{apiGroups: [example.com, apps], resources: [widgets, deployments], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}
subjects: [{kind: ServiceAccount, namespace: system, name: widgets}]
`
	for _, c := range []struct{ label, bound, want string }{
		{`part: "yes"`, "gathered", "pass: 1 case"},
		{`part: "no"`, "gathered", "FAIL permitted"},
		{`rbac.authorization.k8s.io/aggregate-to-view: "true"`, "admin", "pass: 1 case"},
	} {
		_, text := outcomeOf(t, suiteWithRBAC(t, fmt.Sprintf(rbac, c.label, c.bound)), editImage)
		says(t, text, c.want)
	}
}

func suiteWithRBAC(t *testing.T, manifests string) suite.Suite {
	file := filepath.Join(t.TempDir(), "rbac.yaml")
	succeed(t, os.WriteFile(file, []byte(manifests), 0o644))
	s := widgetSuite(operatorOf(mergeDeployment, &appsv1.Deployment{}))
	s.Install, s.Operator.ServiceAccount = []string{file}, client.ObjectKey{Namespace: "system", Name: "widgets"}
	return s
}
