settle: 1
description: Pod cache-store-0 keeps spec.initContainers[name=sidecar] = unset, unlike after the same steps without faults
operator: rbg
fails:
  property: recovers
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.1
  - fault:
      kind: annotate
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: cache
      spec:
        roles:
          - name: store
            template:
              spec:
                containers:
                  - name: store
                    image: example.com/store:1.1
                initContainers:
                  - name: sidecar
                    image: nginx:1.27
