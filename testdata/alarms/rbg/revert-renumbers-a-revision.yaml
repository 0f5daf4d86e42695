settle: 1
description: >-
  The operator was wrong. Going back to an earlier template renumbers its
  ControllerRevision, and the server rejected that update because the keys of
  the revision's immutable data came back in another order.
operator: rbg
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata: {name: shop}
      spec:
        roles:
          - name: web
            template:
              spec:
                containers: [{name: server, image: "example.com/web:1"}]
  - patch: {kind: RoleBasedGroup, name: shop, set: {"spec.roles[0].template.spec.containers[0].image": "example.com/web:2"}}
  - patch: {kind: RoleBasedGroup, name: shop, set: {"spec.roles[0].template.spec.containers[0].image": "example.com/web:1"}}
