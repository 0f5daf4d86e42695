settle: 1
description: Service s-cache-store is missing, unlike after the same steps without faults
operator: rbg
fails:
  property: heals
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
                    image: example.com/store:1.0
  - fault:
      kind: remove
      skip: 4
