settle: 1
description: A role has a probe that leaves out the defaults. A new image never reaches its Pod.
operator: rbg
fails: {property: rollout, field: image}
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
                    readinessProbe: {tcpSocket: {port: 9000}, initialDelaySeconds: 20}
  - patch:
      kind: RoleBasedGroup
      name: shop
      set:
        spec.roles[0].template.spec.containers[0].image: example.com/web:latest
