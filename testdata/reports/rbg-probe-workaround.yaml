settle: 1
description: Without the probe, a new image rolls the Pod.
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
                containers:
                  - name: server
                    image: example.com/web:1.0
  - patch:
      kind: RoleBasedGroup
      name: shop
      set:
        spec.roles[0].template.spec.containers[0].image: example.com/web:latest
