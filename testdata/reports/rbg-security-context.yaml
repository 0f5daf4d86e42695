settle: 1
description: An edit that only adds a securityContext never reaches the Pod.
operator: rbg
fails: {property: rollout, field: securityContext}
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
                containers:
                  - name: server
                    image: example.com/web:1.0
  - patch:
      kind: RoleBasedGroup
      name: shop
      set:
        spec.roles[0].template.spec.containers[0].securityContext: {privileged: true}
