apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: string, enum: [small, large, huge]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
  - name: widgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      caBundle: Cg==
      service: {name: webhooks, namespace: widget-system, path: /validate}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: widget-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: widget-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widget-operator}
rules:
  - {apiGroups: [example.com], resources: [widgets], verbs: [list, watch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [pods, configmaps, services], verbs: [get, list, watch, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widget-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget-operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: widget-system}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: options, namespace: widget-system}
data: {REGISTRY: example.com}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: widget-system}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec:
      serviceAccountName: operator
      containers:
        - name: kube-rbac-proxy
          image: example.com/proxy:1
          env: [{name: WIDGET_IMAGE, value: the sidecar's}]
        - name: manager
          image: example.com/operator:1
          envFrom: [{configMapRef: {name: options}}]
          env:
            - {name: WIDGET_IMAGE, value: "$(REGISTRY)/widget:1"}
            - {name: OWN_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: LD_PRELOAD, value: /lib/other.so}
