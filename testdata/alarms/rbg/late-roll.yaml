settle: 1
description: >-
  The property was wrong. The first edit changes the template and no Pod, so the Pod may roll.
  If it does so only at the second edit, which changes nothing, that edit is not to blame.
operator: rbg
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata: {name: cache}
      spec:
        roles:
          - name: store
            template: {spec: {containers: [{name: store, image: "example.com/store:1.0"}]}}
  - patch: {kind: RoleBasedGroup, name: cache, set: {"spec.roles[0].template.spec.hostname": beta}}
  - patch: {kind: RoleBasedGroup, name: cache, set: {"spec.roles[0].template.spec.containers[0].terminationMessagePolicy": File}}
