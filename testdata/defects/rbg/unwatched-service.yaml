settle: 1
description: Service s-serving-engine is missing, unlike after the same steps without faults
operator: rbg
fails:
  property: heals
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
      spec:
        roles:
          - name: engine
            template:
              spec:
                containers:
                  - name: engine
                    image: example.com/engine:1.0
  - fault:
      kind: remove
      resource: services
      name: s-serving-engine
