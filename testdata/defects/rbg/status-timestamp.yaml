settle: 1
description: the operator rewrites status.conditions[0].message of RoleBasedGroup serving for ever
operator: rbg
fails:
  property: converges
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
      spec:
        roles:
          - name: router
            template: {}
